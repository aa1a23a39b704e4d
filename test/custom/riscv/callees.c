#include "calls.h"

const char *const names[3] = {"none", "one", &"a two"[2]};
int counter;
static short history[4] = {1, 2, 3};
static char last;
static int t0 __attribute__((section(".mine"))) = 5;

__attribute__((weak)) int replaceable(void) { return 1; }

int narrow(signed char a, unsigned char b, short c, unsigned short d, _Bool e) {
  history[counter++ & 3] += last;
  last = a + t0++;
  return a * 7 + b * 5 + c * 3 + d + e + history[1] + replaceable();
}

signed char cut(int a) { return a; }

s64 straddling(int a, int b, int c, int d, int e, int f, int g, s64 h, int i, s64 j, signed char k, double l) {
  return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + h / i + j % h + k + (s64)l;
}

double floats(float a, double b, int c, double d) {
  printf("%d%d%d%d%d%d%d ", b < d, b <= d, b > d, b >= d, b == d, b != d, __builtin_islessgreater(b, d));
  return d != d ? -a : (a * 3 - b) / c + __builtin_fabs(d) + (unsigned char)a + (short)c;
}

Three three(Three a) { return (Three){a.c, a.a, a.b}; }
Pair pair(int a, Pair b, Aligned c) { return (Pair){b.b - a, b.a + c.d}; }

Large large(Large a, int b) {
  a.words[b] += a.wide >> 33;
  a.wide <<= b;
  return a;
}

static s64 fold(const char *kinds, va_list list) {
  s64 sum = 0;
  for (; *kinds; kinds++) {
    if (*kinds == 'i') sum = sum * 3 + va_arg(list, int);
    if (*kinds == 'l') sum = sum * 3 + va_arg(list, s64);
    if (*kinds == 'd') sum = sum * 3 + va_arg(list, double);
    if (*kinds == 'p') sum = sum * 3 + va_arg(list, Pair).b;
    if (*kinds == 'L') sum = sum * 3 + va_arg(list, Large).wide;
  }
  return sum;
}

s64 variadic(const char *kinds, ...) {
  va_list list, again;
  va_start(list, kinds);
  va_copy(again, list);
  return fold(kinds, list) + fold(kinds, again);
}

s64 late(int a, int b, int c, int d, int e, int f, int g, int h, int i, ...) {
  va_list list;
  va_start(list, i);
  return a + h + i + fold("li", list);
}

int apply(int (*function)(int, int, int, int, int, int, int, int, int), int a) {
  return function(a, 2, 3, 4, 5, 6, 7, 8, function(1, 1, 1, 1, 1, 1, 1, 1, a));
}

int growing(int count, int (*sum)(int *, int, int, int, int, int, int, int, int)) {
  _Alignas(64) int fixed[3] = {count, 2, 3};
  int *first = __builtin_alloca(count * sizeof(int)), total = 0;
  for (int i = 0; i < count; i++) first[i] = i;
  for (int size = 1; size < count; size++) {
    int squares[size];
    for (int i = 0; i < size; i++) squares[i] = i * i;
    total += sum(squares, size, 0, 0, 0, 0, 0, 0, size) + squares[0];
  }
  int *volatile aligned = fixed;
  return total + sum(first, count, 0, 0, 0, 0, 0, 0, 1) + sum(fixed, 3, 0, 0, 0, 0, 0, 0, (long)aligned & 63);
}

int roomy(int a, int b, int c, int d, int e, int f, int g, int h, int i) {
  volatile int small = a, many[3000], more[2000];
  many[2999] = i, many[b] = h, more[1999] = c, more[d] = cut(e);
  return small + many[2999] * many[b] + more[1999] - more[d] + f * g;
}

#define EACH(do) do(a) do(b) do(c) do(d) do(e) do(f) do(g) do(h) do(i) do(j) do(k) do(l) do(m) do(n) do(o) do(p)
#define MAKE(name) unsigned name = seed = next(seed);
#define STIR(name) if (name & 4) seed = next(seed + name); else name ^= seed;
#define MIX(name) seed = seed * 31 + name;
unsigned crowded(unsigned (*next)(unsigned)) {
  unsigned seed = 1;
  EACH(MAKE)
  while (seed % 7) { EACH(STIR) }
  EACH(MIX)
  return seed;
}

int dispatch(int kind, s64 a, s64 b) {
  switch (kind) {
  case 0: return a < b;
  case 1: return (unsigned long long)a >= b;
  case 2: return a >> (b & 63);
  case 3: return (unsigned long long)a << (b & 63) >> 32;
  case 4: return a * b >> 29;
  case 5: return __builtin_clzll(a) + __builtin_popcountll(b);
  case 6: return (float)a > (double)b;
  case 7: return a / 10;
  default: return cut(kind);
  }
}

// These need no library.
long double quad(int a, long double b, ...) {
  va_list list;
  va_start(list, b);
  return a ? __builtin_copysignl(va_arg(list, long double), -b) : __builtin_fabsl(b);
}

double unprototyped(int a, double b) { return a + b; }
