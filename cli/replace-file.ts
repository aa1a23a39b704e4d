// Gives a file new content whole or not at all, by writing beside it and renaming.

import {
  accessSync,
  chmodSync,
  constants,
  lstatSync,
  readlinkSync,
  realpathSync,
  renameSync,
  rmSync,
  type Stats,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, isAbsolute, join, sep } from "node:path";

/** Names there stand for open descriptors, as /dev/stdout does in the end. */
const DESCRIPTORS = /^\/(?:proc\/|dev\/fd$)/;
/** The folder takes no new file, or the old one is a mount or another user's. It may still be written. */
const CANNOT_REPLACE = ["EACCES", "EPERM", "EROFS", "EBUSY"];

export function replaceFile(path: string, content: string | Uint8Array): void {
  const old = statSync(path, { throwIfNoEntry: false });
  const place = (old ? old.isFile() : !path.endsWith(sep)) ? behindLinks(path) : undefined;
  if (old) accessSync(path, constants.W_OK);
  if (place === undefined || !swappedIn(place, content, old)) writeFileSync(path, content);
}

/** Where the file is, or would be. `statSync` has refused a loop. */
function behindLinks(path: string): string | undefined {
  const folder = realpathSync.native(dirname(path));
  if (DESCRIPTORS.test(folder)) return undefined;
  const place = join(folder, basename(path));
  if (!lstatSync(place, { throwIfNoEntry: false })?.isSymbolicLink()) return place;
  const next = readlinkSync(place);
  return behindLinks(isAbsolute(next) ? next : folder + sep + next);
}

function swappedIn(place: string, content: string | Uint8Array, old: Stats | undefined): boolean {
  const draft = join(dirname(place), `.dagsel-${process.pid}-${Math.random().toString(36).slice(2)}`);
  try {
    writeFileSync(draft, content, { flag: "wx", mode: old ? 0o600 : 0o666 });
    if (old) chmodSync(draft, old.mode & 0o777);
    renameSync(draft, place);
    return true;
  } catch (error) {
    rmSync(draft, { force: true });
    if (CANNOT_REPLACE.includes((error as NodeJS.ErrnoException).code ?? "")) return false;
    throw error;
  }
}
