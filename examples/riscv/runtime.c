// The least that a program needs to run under qemu-riscv32 with no C library and no libgcc.
// Compile it with -march=rv32imfd -mabi=ilp32 -ffreestanding -fno-math-errno: the soft floats then use qemu's hard ones.

#include <stdarg.h>
#include <stddef.h>

typedef long long s64;
typedef unsigned long long u64;

static long syscall(long number, long a, long b, long c) {
  register long a0 asm("a0") = a, a1 asm("a1") = b, a2 asm("a2") = c, a7 asm("a7") = number;
  asm volatile("ecall" : "+r"(a0) : "r"(a1), "r"(a2), "r"(a7) : "memory");
  return a0;
}

long write(int file, const void *bytes, size_t count) { return syscall(64, file, (long)bytes, count); }

int main(int argc, char **argv);
void _start(void) { syscall(93, main(1, (char *[]){"", 0}), 0, 0); }

void *memset(void *to, int byte, size_t count) {
  for (size_t i = 0; i < count; i++) ((char *)to)[i] = byte;
  return to;
}

void *memmove(void *to, const void *from, size_t count) {
  for (size_t i = 0; i < count; i++) {
    size_t at = to < from ? i : count - 1 - i;
    ((char *)to)[at] = ((const char *)from)[at];
  }
  return to;
}

void *memcpy(void *to, const void *from, size_t count) { return memmove(to, from, count); }

u64 __udivdi3(u64 a, u64 b) {
  u64 quotient = 0;
  for (int bit = 63; bit >= 0; bit--)
    if (a >> bit >= b) a -= b << bit, quotient |= 1ull << bit;
  return quotient;
}

static u64 magnitude(s64 a) { return a < 0 ? -(u64)a : a; }
s64 __divdi3(s64 a, s64 b) { return __udivdi3(magnitude(a), magnitude(b)) * ((a ^ b) < 0 ? -1 : 1); }
// Without `volatile`, clang would see a remainder in these, and call them.
u64 __umoddi3(u64 a, u64 b) { return a - b * (volatile u64){__udivdi3(a, b)}; }
s64 __moddi3(s64 a, s64 b) { return a - b * (volatile u64){__divdi3(a, b)}; }

u64 __fixunsdfdi(double a) {
  unsigned high = a * 0x1p-32;
  return (u64)high << 32 | (unsigned)(a - high * 0x1p32);
}
double __floatundidf(u64 a) { return (unsigned)(a >> 32) * 0x1p32 + (unsigned)a; }
u64 __fixunssfdi(float a) { return __fixunsdfdi(a); }
// What a double can't hold is kept as one bit, so that there is only one rounding.
float __floatundisf(u64 a) { return __floatundidf(a >> 53 && a & 0x7ff ? (a & ~0x7ffull) | 0x800 : a); }

#define SOFT_FLOAT(T, mode, suffix)                                                          \
  T __add##mode##3(T a, T b) { return a + b; }                                               \
  T __sub##mode##3(T a, T b) { return a - b; }                                               \
  T __mul##mode##3(T a, T b) { return a * b; }                                               \
  T __div##mode##3(T a, T b) { return a / b; }                                               \
  int __eq##mode##2(T a, T b) { return a != b; }                                             \
  int __ne##mode##2(T a, T b) { return a != b; }                                             \
  int __lt##mode##2(T a, T b) { return a < b ? -1 : a != b; }                                \
  int __le##mode##2(T a, T b) { return a < b ? -1 : a != b; }                                \
  int __gt##mode##2(T a, T b) { return a > b ? 1 : -(a != b); }                              \
  int __ge##mode##2(T a, T b) { return a > b ? 1 : -(a != b); }                              \
  int __unord##mode##2(T a, T b) { return a != a || b != b; }                                \
  int __fix##mode##si(T a) { return a; }                                                     \
  unsigned __fixuns##mode##si(T a) { return a; }                                             \
  s64 __fix##mode##di(T a) { return a < 0 ? -__fixunsdfdi(-a) : __fixunsdfdi(a); }           \
  T __floatsi##mode(int a) { return a; }                                                     \
  T __floatunsi##mode(unsigned a) { return a; }                                              \
  T __floatdi##mode(s64 a) { return __floatundi##mode(magnitude(a)) * (a < 0 ? -1 : 1); }    \
  T sqrt##suffix(T a) { return __builtin_sqrt##suffix(a); }                                  \
  T fma##suffix(T a, T b, T c) { return __builtin_fma##suffix(a, b, c); }
SOFT_FLOAT(float, sf, f)
SOFT_FLOAT(double, df, )
double __extendsfdf2(float a) { return a; }
float __truncdfsf2(double a) { return a; }

static void put(char letter) { write(1, &letter, 1); }

static void put_digits(u64 value, unsigned base, char ten) {
  if (value >= base) put_digits(value / base, base, ten);
  put(value % base + (value % base < 10 ? '0' : ten - 10));
}

// It has %d, %u, %x, %X and their ll forms, %s, and a %g of at most six decimals.
int vprintf(const char *format, va_list list) {
  for (; *format; format++) {
    if (*format != '%') {
      put(*format);
      continue;
    }
    int longs = 0;
    while (*++format == 'l') longs++;
    if (*format == 's') {
      for (const char *text = va_arg(list, char *); *text; text++) put(*text);
    } else if (*format == 'g') {
      double value = va_arg(list, double);
      if (value < 0) put('-');
      u64 millionths = __builtin_fabs(value) * 1e6 + 0.5;
      put_digits(millionths / 1000000, 10, 0);
      unsigned rest = millionths % 1000000;
      if (rest) put('.');
      for (; rest; rest = rest * 10 % 1000000) put('0' + rest / 100000);
    } else {
      s64 value = longs > 1 ? va_arg(list, s64) : *format == 'd' ? (s64)va_arg(list, int) : va_arg(list, unsigned);
      if (*format == 'd' && value < 0) put('-'), value = magnitude(value);
      put_digits(value, *format == 'x' || *format == 'X' ? 16 : 10, *format == 'X' ? 'A' : 'a');
    }
  }
  return 0;
}

int printf(const char *format, ...) {
  va_list list;
  va_start(list, format);
  vprintf(format, list);
  va_end(list);
  return 0;
}
