/** Finds, in a bundle's text, the built-ins and CSS that some browser of a floor lacks by MDN's compatibility data. */
import { createRequire } from "node:module";

const { api, javascript, css } = createRequire(import.meta.url)("@mdn/browser-compat-data");
const SINGLETONS = ["Navigator", "Document", "Window", "Crypto", "Performance"];
const members = (node) => Object.entries(node).filter(([name]) => name !== "__compat");

function isIn(floor, { __compat }) {
  return Object.entries(floor).every(([browser, version]) =>
    [__compat?.support[browser] ?? []]
      .flat()
      .some(({ version_added: added, version_removed: removed, flags, prefix }) => {
        const isBy = (release) => release && Number.parseFloat(release.replace("≤", "")) <= version;
        return !flags && !prefix && isBy(added) && !isBy(removed);
      }),
  );
}

const isShipped = (node) => isIn({ chrome: Number.POSITIVE_INFINITY }, node);

/**
 * A global or a static member is known by its name. A method's receiver is not, so a method counts where nothing in the
 * floor has one of that name and the bundle defines none, or where it is called on an iterator.
 *
 * @param floor Such as `{ chrome: 108, firefox: 108, safari: 16 }`.
 */
export function newerThan(floor, code) {
  const all = (pattern) => new Set(Array.from(code.matchAll(pattern), (match) => match[1]));
  const globals = all(/(?:new |[^\w$.])([A-Za-z]\w{3,})(?=[.(])/g);
  const paths = all(/\b(?=([A-Za-z]\w+\.\w+))/g);
  const called = all(/\.(\w+)\(/g);
  const defined = all(/[{,;}](?:async |\*)*(\w+)(?=[:=]|\([^()]*\)\{)/g);
  const found = [];
  const older = new Set();
  const newer = new Set();
  for (const [owner, node] of [...members(api), ...members(javascript.builtins)]) {
    if (/^[A-Z]/.test(owner) && globals.has(owner) && !isIn(floor, node)) found.push(owner);
    for (const [key, member] of members(node)) {
      const name = key.replace(/_static$/, "");
      if (isIn(floor, member)) older.add(name);
      else if (
        paths.has(`${owner}.${name}`) ||
        (SINGLETONS.includes(owner) && paths.has(`${owner.toLowerCase()}.${name}`))
      )
        found.push(`${owner}.${name}`);
      else if (isShipped(member) && isIn(floor, node) && name === key) newer.add(name);
    }
  }
  found.push(...[...newer].filter((name) => called.has(name) && !older.has(name) && !defined.has(name)));
  for (const name of all(/\.(?:keys|values|entries)\(\)\.(\w+)\(/g))
    if (name !== "next" && !isIn(floor, javascript.builtins.Iterator[name])) found.push(`Iterator.${name}`);
  const styles = [
    [css.properties, /[{;] ?([a-z]+(?:-[a-z]+)+): /g],
    [{ ...css.types, ...css.types.color }, /[ :(]([a-z]+(?:-[a-z]+)+)\(/g],
    [css.selectors, /:([a-z]+(?:-[a-z]+)+|has)[({ ]/g],
    [css["at-rules"], /@([a-z-]+) /g],
  ];
  for (const [known, pattern] of styles)
    found.push(...[...all(pattern)].filter((name) => Object.hasOwn(known, name) && !isIn(floor, known[name])));
  return [...new Set(found)].sort();
}
