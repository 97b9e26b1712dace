// From what was typed to entries and concepts, by the rules of drcove.vectors.lookup and
// drcove.corpus.names. A test compares the two.
const data = JSON.parse(document.getElementById("data").textContent);
const { words, concepts, dim } = data;
const bytes = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0)).buffer;
const vectors = new Int8Array(bytes(data.vectors));
const contexts = new Int32Array(bytes(data.contexts));
const WORD = /[α-ωΑ-Ω]|(?:[Aa]lpha|[Bb]eta|[Gg]amma)(?=\d)|(?:(?![α-ωΑ-Ω])[\p{L}\p{N}])+(?:['’]s\b)?/gu;
const SPELLING = { leuc: "leuk", sulph: "sulf", our: "or", tre: "ter", bre: "ber", z: "s" };
const GREEK = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigma sigma tau upsilon phi chi psi omega".split(" ");

const pieces = (text) => text.normalize("NFKC").match(WORD) ?? [];
const fold = (text) => pieces(text).join(" ").toLowerCase().replace(/['’]s\b/g, "");
const nameKey = (text) => pieces(text).map(wordKey).join(" ");

function wordKey(word) {
  return GREEK[word.toLowerCase().charCodeAt(0) - 0x3b1] ?? word.normalize("NFD").toLowerCase()
    .replace(/[\u0300-\u036f]|['’]s$|[ao](?=e(\w\w|a))/g, "")
    .replace(/^leuc|sulph|(?<=\w{3})our|(?<=\w\w)[tb]re(?=s?$)|(?<=\w\w[iy])z(?=[aei])/g, (found) => SPELLING[found])
    .replace(/(?:(?<=\w{3}s)(?:is|es?)|(?<=\w\w[cs]h|\w\wx)es?|(?<=\w\w[^siu])s|(?<=\wla|bra|hia)e|(?<=oma)ta|(?<=\w\w)(ies?))$/, (_, ies) => (ies ? "y" : ""))
    .replace(/(?<=.{3})us$/, "i");
}

function index(names, key) {
  const first = new Map();
  names.forEach((name, row) => first.has(key(name)) || first.set(key(name), row));
  return first;
}
const [exact, folded, keyed] = [(word) => word, fold, nameKey].map((key) => index(words, key));
const [stop, matter] = [new Set(data.stop), new Set(data.matter)];
// Where two concepts share a name, it leads to the one that is shown under it.
const synonyms = concepts.flatMap((own, n) => own.names.map((name) => [nameKey(name), n]));
const byName = new Map([...synonyms, ...concepts.map((own, n) => [nameKey(own.name), n])]);
const byShort = new Map(data.abbreviations);

function rowOf(text) {
  const own = exact.get(text) ?? exact.get(text.toLowerCase());
  if (own !== undefined || !fold(text) || stop.has(fold(text))) return own;
  return folded.get(fold(text)) ?? keyed.get(nameKey(text));
}

function conceptOf(text) {
  const short = stop.has(text) ? undefined : byShort.get(text.toUpperCase());
  const [own, ...longer] = ["", " disease", " syndrome"].map((end) => byName.get(nameKey(text + end)));
  const eponym = /['’]s$/.test(text) ? longer.find((n) => n !== undefined) : undefined;
  return concepts[byShort.get(text) ?? own ?? short ?? eponym];
}

const abbreviates = (word, name) => /^[A-Z][A-Z0-9]{1,6}s?$/.test(word) &&
  new RegExp(`^${[...word.replace(/s$/, "")].join(".*")}`, "i").test(name.slice(0, 60));

// The long form of an abbreviation that the corpus defines is its nearest neighbour.
function longForm(text, rows) {
  const [row, cosine] = neighbours(rows, text)[0] ?? [];
  return cosine > 0.85 && words[row].includes(" ") && abbreviates(text.toUpperCase(), words[row]) ? words[row] : "";
}

// The longest known parts of a phrase. There are none if a part that matters is unknown.
function rowsOf(text) {
  if (rowOf(text) !== undefined) return [rowOf(text)];
  const parts = pieces(text), rows = [];
  for (let start = 0, covered = 0; start < parts.length; start++) {
    const word = parts[start].toLowerCase();
    const isLetter = word.length === 1 && (word !== "a" || (start > 0 && !stop.has(parts[start - 1])));
    if (stop.has(word) && !matter.has(word) && !isLetter && !exact.has(parts[start])) continue;
    for (let end = Math.min(start + 8, parts.length); end > Math.max(start, covered); end--) {
      const row = rowOf(parts.slice(start, end).join(" "));
      if (row !== undefined) { rows.push(row); covered = end; }
    }
    if (covered <= start) return [];
  }
  return rows;
}

const vectorOf = (row) => vectors.subarray(row * dim, (row + 1) * dim);
function dot(query, row) {
  let sum = 0;
  for (let j = 0; j < dim; j++) sum += query[j] * vectors[row * dim + j];
  return sum;
}
const lengths = words.map((_, row) => Math.sqrt(dot(vectorOf(row), row)) || 1);

function neighbours(rows, text) {
  const query = new Float32Array(dim);
  for (const row of rows) vectorOf(row).forEach((x, j) => { query[j] += x * data.weights[row] / lengths[row]; });
  const own = new Set([...rows, ...pieces(text).map(rowOf)]), length = Math.hypot(...query) || 1;
  const cosines = words.map((_, row) => [row, dot(query, row) / lengths[row] / length]);
  return cosines.filter(([row]) => !own.has(row)).sort((a, b) => b[1] - a[1]).slice(0, 50);
}

function sharedContexts(rows, other) {
  const of = (row) => [...contexts.subarray(row * data.keep, (row + 1) * data.keep)];
  const mine = rows.flatMap(of);
  return of(other).filter((row) => row >= 0 && mine.includes(row)).slice(0, 4).map((row) => words[row]);
}

// Edits that turn one text into the other. Swapping two neighbours is one edit.
function distance(a, b) {
  let [before, above] = [[], [...Array(b.length + 1).keys()]];
  for (let i = 1; i <= a.length; i++) {
    const line = [i];
    for (let j = 1; j <= b.length; j++) {
      const swap = a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? before[j - 2] + 1 : Infinity;
      line[j] = Math.min(above[j] + 1, line[j - 1] + 1, above[j - 1] + (a[i - 1] !== b[j - 1]), swap);
    }
    [before, above] = [above, line];
  }
  return above[b.length];
}

const everyName = [...new Set([...concepts.map((own) => own.name), ...words])];
function suggestions(text) {
  const plain = fold(text).slice(0, 60), most = Math.min(3, Math.floor(plain.length / 4));
  if (!plain) return [];
  const close = everyName.filter((name) => Math.abs(name.length - plain.length) <= most)
    .map((name) => [name, distance(plain, name)]).filter(([, edits]) => edits <= most)
    .sort((a, b) => a[1] - b[1]).map(([name]) => name).slice(0, 4);
  const begun = everyName.filter((name) => ` ${name}`.includes(` ${plain}`));
  return [...new Set([...close, ...begun])].slice(0, 10);
}
