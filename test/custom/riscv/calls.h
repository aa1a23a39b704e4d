// What callers.c and callees.c agree on. One is compiled by dagsel, and the other by clang.

#include <stdarg.h>

typedef long long s64;
typedef struct { char a, b, c; } Three;
typedef struct { int a, b; } Pair;
typedef struct { double d; } Aligned;
typedef struct { int words[9]; s64 wide; } Large;

int printf(const char *, ...);

int narrow(signed char a, unsigned char b, short c, unsigned short d, _Bool e);
signed char cut(int a);
s64 straddling(int a, int b, int c, int d, int e, int f, int g, s64 h, int i, s64 j, signed char k, double l);
double floats(float a, double b, int c, double d);
Three three(Three a);
Pair pair(int a, Pair b, Aligned c);
Large large(Large a, int b);
s64 variadic(const char *kinds, ...);
s64 late(int a, int b, int c, int d, int e, int f, int g, int h, int i, ...);
int apply(int (*function)(int, int, int, int, int, int, int, int, int), int a);
int growing(int count, int (*sum)(int *, int, int, int, int, int, int, int, int));
int roomy(int a, int b, int c, int d, int e, int f, int g, int h, int i);
unsigned crowded(unsigned (*next)(unsigned));
int dispatch(int kind, s64 a, s64 b);
long double quad(int a, long double b, ...);
double unprototyped();

extern const char *const names[3];
extern int counter;
int replaceable(void);
int absent(void) __attribute__((weak));
