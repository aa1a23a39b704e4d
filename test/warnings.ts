// For kernels that do on purpose what a device warns of.

/** Device options that drop some kinds of warning, and keep the checks. */
export const expecting = (...kinds: string[]) => ({
  warn: ({ message }) => void (kinds.some((kind) => message.startsWith(kind)) || console.warn(message)),
});
