// The names that PTX can spell.

const LEGAL = /^(?:[A-Za-z]|[_$][\w$])[\w$]*$/;
/** What ptxas reads as a keyword, and the names that we make inside functions. */
const RESERVED = /^(?:WARP_SZ|A7|function_name|inlined_at|\$(?:L\d.*|arg\d+|frame\d+|result|returned|prototype))$/;

export const isPtxName = (name: string): boolean => LEGAL.test(name) && !RESERVED.test(name);
