// The version of AMD's code object that a module was written for, which says how its hidden arguments lie.

import type { Module } from "./module.js";

const DEFAULT_VERSION = 5;

export function codeObjectVersionOf({ flags }: Module): number {
  const stated = flags.get("amdhsa_code_object_version") ?? flags.get("amdgpu_code_object_version");
  return stated === undefined ? DEFAULT_VERSION : stated / 100;
}
