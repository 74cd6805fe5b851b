#!/usr/bin/env bash
# Rebuilds the embedded price table from a release of genai-prices, with the prices in force today.
# Usage: scripts/update-prices.sh VERSION
set -euo pipefail
version=${1:?usage: scripts/update-prices.sh VERSION_OF_GENAI_PRICES}
target=$(cd "$(dirname "$0")/../tracecore/prices" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
tar xzf "$(npm pack --silent "@pydantic/genai-prices@$version")"
cp package/LICENSE "$target/LICENSE.genai-prices"
node - "$version" "$(date -u +%F)" >"$target/prices.json" <<'JS'
const [version, today] = process.argv.slice(2);
const { findProvider } = require(`${process.cwd()}/package/dist/index.cjs`);
const keys = ["input_mtok", "output_mtok", "cache_read_mtok", "cache_write_mtok", "cache_write_1h_mtok"];
const names = (rule) => (rule.or ?? rule.and ?? []).flatMap(names).concat(rule.equals ?? rule.starts_with ?? rule.contains ?? []);
const current = (prices) =>
  Array.isArray(prices) ? prices.findLast((p) => (p.constraint?.start_date ?? "") <= today).prices : prices;
const lines = [];
for (const providerId of ["anthropic", "openai", "google", "cursor"]) {
  for (const model of findProvider({ providerId }).models) {
    const prices = current(model.prices);
    const resold = providerId !== "anthropic" && model.id.startsWith("claude");
    if (resold || prices.input_mtok === undefined || prices.output_mtok === undefined) continue;
    const entry = Object.fromEntries(keys.map((key) => [key, prices[key]]));
    const aliases = [...new Set(names(model.match))].filter((name) => name !== model.id);
    lines.push(`${JSON.stringify(model.id)}:${JSON.stringify({ ...entry, aliases: aliases.length ? aliases : undefined })}`);
  }
}
const source = `genai-prices ${version} (MIT, see LICENSE.genai-prices), prices of ${today}`;
console.log(`{"version":1,"source":${JSON.stringify(source)},"models":{\n${lines.join(",\n")}\n}}`);
JS
