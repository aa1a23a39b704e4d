// The driver writes what kernels print straight to C's standard output, where JavaScript can't catch it.

import { importKoffi } from "./driver.js";

/** Sends that output to standard error while `work` runs. On Windows it stays where it is. */
export async function withNativeOutputOnStderr<T>(work: () => Promise<T>): Promise<T> {
  if (process.platform === "win32") return work();
  const libc = (await importKoffi()).load(null);
  const redirect = libc.func("int dup2(int, int)");
  const saved = libc.func("int dup(int)")(1);
  redirect(2, 1);
  try {
    return await work();
  } finally {
    libc.func("int fflush(void *)")(null);
    redirect(saved, 1);
    libc.func("int close(int)")(saved);
  }
}
