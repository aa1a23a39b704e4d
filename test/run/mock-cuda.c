// A stand-in for libcuda, with host memory as the GPU's. Every kernel takes (int *p, int n): it adds n and its launch
// sizes to p[0], prints a line if MOCK_PRINTS is set, and faults if n is negative. The variable "stack" shows the stack's
// limit, for which there is memory up to 8 KiB.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int fault, counter = 42, stack = 1024;
static void *current;

int cuInit(unsigned flags) { return flags; }
int cuGetErrorName(int error, const char **text) { *text = "CUDA_ERROR_MOCK"; return 0; }
int cuGetErrorString(int error, const char **text) { *text = error == 700 ? "illegal access" : "refused"; return 0; }
int cuDeviceGet(int *device, int ordinal) { *device = 0; return ordinal ? 101 : 0; }
int cuDeviceGetAttribute(int *value, int which, int device) { *value = which == 75 ? 8 : 6; return 0; }
int cuDevicePrimaryCtxRetain(void **context, int device) { *context = &fault; return 0; }
int cuDevicePrimaryCtxRelease_v2(int device) { fault = 0; stack = 1024; return 0; }
int cuCtxSetCurrent(void *context) { current = context; return 0; }
int cuCtxGetLimit(size_t *value, int which) { *value = stack; return which; }
int cuCtxSetLimit(int which, size_t value) {
  if (value > 8192) return 2;
  stack = value;
  return which;
}
int cuCtxSynchronize(void) { return current == &fault ? fault : 201; }
int cuModuleLoadDataEx(void **module, const char *text, unsigned count, int *options, void **values) {
  *module = &counter;
  if (strstr(text, ".entry")) return 0;
  if (count == 2 && options[0] == 5 && options[1] == 6) snprintf(values[0], (size_t)values[1], "line 1: no kernel\n");
  return 218;
}
int cuModuleUnload(void *module) { return 0; }
int cuModuleGetFunction(void **function, void *module, const char *name) { *function = module; return 0; }
int cuModuleGetGlobal_v2(uint64_t *address, size_t *size, void *module, const char *name) {
  int isStack = !strcmp(name, "stack");
  *address = (uint64_t)(isStack ? &stack : module);
  *size = sizeof counter;
  return !isStack && strcmp(name, "counter") ? 500 : 0;
}
int cuFuncSetAttribute(void *function, int which, int value) { return which != 8; }
int cuMemAlloc_v2(uint64_t *address, size_t size) { *address = (uint64_t)malloc(size); return !size; }
int cuMemFree_v2(uint64_t address) { free((void *)address); return 0; }
int cuMemcpyHtoD_v2(uint64_t to, const void *from, size_t size) { memcpy((void *)to, from, size); return 0; }
int cuMemcpyDtoH_v2(void *to, uint64_t from, size_t size) { memcpy(to, (void *)from, size); return 0; }
int cuLaunchKernel(void *function, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz,
                   unsigned shared, void *stream, void **args, void **extra) {
  int n = *(int *)args[1];
  if (n < 0) fault = 700;
  if (getenv("MOCK_PRINTS")) puts("from the kernel");
  **(int **)args[0] += n + 10 * gx * gy * gz + 100 * bx * by * bz + 1000 * shared;
  return stream || extra;
}
int cuEventCreate(void **event, unsigned flags) { *event = malloc(1); return 0; }
int cuEventRecord(void *event, void *stream) { return 0; }
int cuEventElapsedTime(float *milliseconds, void *start, void *end) { *milliseconds = 0.25; return 0; }
int cuEventDestroy_v2(void *event) { free(event); return 0; }
