// Converts each line to R1C1 with the fx library. The argument is the origin.
const { readFileSync, writeFileSync } = require("node:fs");
const { translateFormulaToR1C1 } = require("@borgar/fx");

const origin = process.argv[2];
const formulas = readFileSync(0, "utf8").trimEnd().split("\n");
writeFileSync(1, formulas.map((formula) => translateFormulaToR1C1(formula, origin) + "\n").join(""));
