// The strictest of the usual rules, with type information.
import javascript from "@eslint/js";
import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

export default defineConfig(
  javascript.configs.recommended,
  typescript.configs.strictTypeChecked,
  {
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      // tsc knows the globals of each file.
      "no-undef": "off",
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: "Text from a profile must not become markup: use ui/dom.ts.",
        })),
      ],
    },
  },
  {
    files: ["tests/**"],
    extends: [typescript.configs.disableTypeChecked],
    rules: { "no-restricted-properties": "off" },
  },
);
