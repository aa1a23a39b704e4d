// Finds the intrinsics that are each one instruction. A family's records are parsed when its first name is met.

import families from "../families.generated.js";
import recipes from "../recipes.generated.js";
import { memoized } from "../support/memo.js";
import { type Form, familyNameOf, OWN_WORD } from "./family-records.js";
import type { Recipe } from "./recipe-records.js";

const familyNamed = memoized((name: string) => families[name]());

/** Its form, with its own words in place. */
export function findFamilyMember(name: string): Form | undefined {
  const familyName = familyNameOf(name);
  if (!Object.hasOwn(families, familyName)) return undefined;
  const { forms, members } = familyNamed(familyName);
  const rest = name.slice(familyName.length);
  if (!Object.hasOwn(members, rest)) return undefined;
  const [index, ...words] = members[rest];
  const form = forms[index];
  return { ...form, pieces: form.pieces.map((piece) => (piece === OWN_WORD ? (words.shift() as string) : piece)) };
}

export const familyMemberNames = (): string[] =>
  Object.keys(families).flatMap((name) => Object.keys(familyNamed(name).members).map((rest) => name + rest));

const recipesNamed = memoized((name: string) => recipes[name]());

export function findRecipe(name: string): Recipe | undefined {
  const familyName = familyNameOf(name);
  return Object.hasOwn(recipes, familyName)
    ? recipesNamed(familyName).find(({ record }) => record[0] === name)
    : undefined;
}

export const allRecipes = (): Recipe[] => Object.keys(recipes).flatMap(recipesNamed);
