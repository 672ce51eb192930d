// Runs the module that is named on the command line, and fails unless every scene is "ok".
import { readFileSync } from "node:fs";

const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]));
const bytes = [];
for (let byte; (byte = instance.exports.report_byte(bytes.length)) >= 0; ) bytes.push(byte);

const lines = Buffer.from(bytes).toString().split("\n").filter(Boolean);
const failures = lines.filter((line) => !line.startsWith("ok "));
for (const line of failures) console.error(line);
console.log(`${lines.length - failures.length} of ${lines.length} scenes match`);
process.exitCode = lines.length > 0 && failures.length === 0 ? 0 : 1;
