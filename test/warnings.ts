// For kernels that do on purpose what a device warns of.

/** Device options that drop one kind of warning, and keep the checks. */
export const expecting = (kind: string) => ({
  warn: ({ message }) => void (message.startsWith(kind) || console.warn(message)),
});
