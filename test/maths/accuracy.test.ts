import { describe, expect, test } from "vitest";
import { cosPi, erf, powerOfTen, sinPi } from "../../run/float/functions.js";
import { argumentsFor, NAMES } from "./arguments.js";
import { BOUNDS, worstError, wrongCases } from "./checks.js";
import { interpreted } from "./evaluate.js";
import { REFERENCES, ulps } from "./reference.js";

/** For a longer search, set DAGSEL_MATHS_SAMPLES. */
const SAMPLES = Number(process.env.DAGSEL_MATHS_SAMPLES ?? 1000);

const PEERS = { exp2: (x) => 2 ** x, exp10: powerOfTen, sinpi: sinPi, cospi: cosPi, erf };

describe.each(NAMES)("%s", (name) => {
  test("the reference agrees with the interpreter's, and tells a wrong result", () => {
    const peer = Math[name] ?? PEERS[name];
    for (const [x, y] of argumentsFor(name, 32, 60)) {
      const truth = REFERENCES[name](x, y);
      const value = peer(x, y);
      expect(ulps(value, truth, 64)).toBeLessThan(3);
      if (value !== 0) expect(ulps(value * (1 + 2 ** -48), truth, 64)).toBeGreaterThan(10);
    }
  });

  describe.each([32, 64])("f%i", (bits) => {
    test("is within its bound", async () => {
      const { error, at } = await worstError(interpreted, name, bits, SAMPLES);
      if (process.env.DAGSEL_MATHS_SAMPLES) console.log(`${name} f${bits}: ${error.toFixed(2)} ulp at ${at}`);
      expect(error, `at ${at}`).toBeLessThanOrEqual(BOUNDS[name]);
    });

    test("gives special and exact values", async () => {
      expect(await wrongCases(interpreted, name, bits)).toEqual([]);
    });
  });
});
