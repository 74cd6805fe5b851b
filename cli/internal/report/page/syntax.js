/**
 * Prism only divides the code. The page makes the elements, so no text is ever read as HTML.
 * @typedef {string | {type: string, content: Coloured} | Coloured[]} Coloured
 * @type {{languages: Record<string, object | undefined>, tokenize: (code: string, grammar: object) => Coloured}}
 */
const prism = Reflect.get(window, "Prism");

/** The extensions and file names that Prism does not know as a language. @type {Record<string, string>} */
const languageOf = {
  mjs: "js", cjs: "js", mts: "ts", cts: "ts", h: "c", cc: "cpp", cxx: "cpp", hpp: "cpp", rs: "rust", pyi: "python", zsh: "bash",
  htm: "html", vue: "html", svelte: "html", scss: "css", tf: "hcl", proto: "protobuf", ps1: "powershell", mk: "makefile", jsonc: "json",
};

/** Returns the nodes of each line. @param {string[]} lines @param {string} name a path or a language */
function colourLines(lines, name) {
  const largest = 300_000;
  const ending = name.toLowerCase().split(/[./]/).at(-1) ?? "";
  const grammar = prism.languages[languageOf[ending] ?? ending];
  const code = lines.join("\n");
  /** @type {(Node | string)[][]} */
  const coloured = [[]];
  /** @param {Coloured} part @param {string} type */
  const add = (part, type) => {
    if (Array.isArray(part)) {
      part.forEach((inner) => add(inner, type));
    } else if (typeof part !== "string") {
      add(part.content, part.type);
    } else {
      part.split("\n").forEach((text, index) => {
        if (index > 0) coloured.push([]);
        coloured.at(-1)?.push(type ? element("span", `syntax-${type}`, text) : text);
      });
    }
  };
  add(typeof grammar === "object" && code.length <= largest ? prism.tokenize(code, grammar) : code, "");
  return coloured;
}
