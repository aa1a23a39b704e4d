// A line on a terminal that says how far a long job is.

/** Clears the line, and leaves the cursor at its start so that a message overwrites it. */
export const showProgress = (text: string) => process.stderr.isTTY && process.stderr.write(`\x1b[K${text}\r`);
