// A fault in the command line that only the command can see. It exits with 2, as the flag parser's own do.

import { DagselError } from "../ir/support/diagnostics.js";

export class WrongCall extends DagselError {
  constructor(message: string) {
    super([{ severity: "error", message }]);
  }
}
