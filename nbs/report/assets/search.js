// The blocks of drcove.report.contents, each unpacked when it is first needed.
function cached(compute) {
  const known = new Map();
  return (key) => (known.has(key) ? known : known.set(key, compute(key))).get(key);
}

function unpacked(name) {
  const text = atob(document.getElementById(name).content.textContent), bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("deflate")));
}
const block = cached((name) => unpacked(name).json());

// A term is a name that tables show. It stands for one concept of each of its types.
let data, concepts, terms, byKey, byName, stop;
const ready = block("names").then((names) => {
  data = names;
  concepts = names.concepts.map(([name, id, type, broader, system, documents, about, aboutItself], row) => ({ row, name, id, type, broader, system, documents, about, aboutItself }));
  terms = names.terms.map(([name, rows], number) => ({ name, number, concepts: rows.map((row) => concepts[row]) }));
  [byKey, byName, stop] = [new Map(names.keys), new Map(terms.map((term) => [term.name, term])), new Set(names.stop)];
});
const item = async (kind, size, number) => (await block(kind + Math.floor(number / size)))[number % size];

// The key of a name, as drcove.corpus.names makes it. A test compares the two.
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

// The term that has this name, abbreviation or id. "parkinson" stands for "parkinson disease".
function termOf(text) {
  const keys = stop.has(text) ? [] : [text, nameKey(text), text.toUpperCase(), nameKey(`${text} disease`), nameKey(`${text} syndrome`)];
  const id = text.includes(":") && concepts.find((concept) => concept.id === text.toUpperCase());
  return byName.get(id ? id.name : text) ?? terms[byKey.get(keys.find((key) => byKey.has(key)))];
}

// The words of a question that say what it asks for: a type of answer, or else a relation.
const ASKING = new Map(Object.entries({
  symptom: "symptom sign finding feature phenotype manifestation presentation complication profile clinical",
  drug: "drug medication medicine",
  gene: "gene genetic mutation",
  disease: "disease disorder condition diagnosis",
  treat: "treat treated treating treatment therapy indication use used",
  cause: "cause caused causing side adverse effect reaction toxicity induce",
  "": "what which common main associated related linked involved list show patient",
}).flatMap(([asked, words]) => words.split(" ").map((word) => [wordKey(word), asked])));

// A name without its type, or without more and more of its first words, as drcove.knowledge.index has it.
function widerTerm(text) {
  const words = text.replace(/,? (type \w+|\d+[a-z]?)$/i, "").split(/\s+/);
  const barrier = words.findIndex((word) => /^(non|pseudo|no|not)\b/i.test(word) || stop.has(word.toLowerCase()));
  const shorter = words.slice(0, barrier < 0 ? undefined : barrier + 1).map((_, first) => words.slice(first).join(" "));
  return shorter.map((name) => terms[byKey.get(nameKey(name))]).find(Boolean);
}

// What a text such as "drugs for tuberculosis" is about, and what it asks for. The name is the longest
// run of words that names a term and leaves out only stop words and words that ask.
function understand(typed) {
  const words = typed.replace(/[?.!]+$/, "").replace(/\bside-/i, "side ").split(/\s+/).slice(0, 30);
  const asking = words.map((word) => (data.ends.includes(wordKey(word)) ? wordKey(word) : ASKING.get(wordKey(word))));
  const isName = words.map((word, n) => asking[n] === undefined && !(stop.has(word.toLowerCase()) && !/^[A-Z]+$/.test(word)));
  words.forEach((word, n) => { isName[n] ||= n > 0 && isName[n - 1] && /^(disease|disorder)$/i.test(word); });
  const [first, last] = isName.includes(true) ? [isName.indexOf(true), isName.lastIndexOf(true)] : [0, words.length - 1];
  const reading = (start, end) => ({ name: words.slice(start, end).join(" "), asked: asking.filter((own, n) => own && (n < start || n >= end)) });
  for (let size = words.length; size > last - first; size--) {
    for (let start = Math.max(0, last + 1 - size); start <= Math.min(first, words.length - size); start++) {
      const found = reading(start, start + size), term = termOf(found.name);
      if (term) return { ...found, term };
    }
  }
  const found = reading(first, last + 1);
  return { ...found, term: misspelt(found.name, [...byName.keys()]).length ? undefined : widerTerm(found.name), isWider: true };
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

function misspelt(text, names) {
  const plain = fold(text).slice(0, 60), most = Math.min(2, Math.floor(plain.length / 4));
  return names.filter((name) => Math.abs(name.length - plain.length) <= most)
    .map((name) => [name, distance(plain, name.toLowerCase())]).filter(([, edits]) => edits <= most)
    .sort((a, b) => a[1] - b[1]).map(([name]) => name).slice(0, 4);
}

// The names that are spelt nearly like a text, and those that have a word which begins with it.
function offers(text, names) {
  const plain = fold(text), begun = names.filter((name) => ` ${name.toLowerCase().replace(/'s\b/g, "").replaceAll("-", " ")}`.includes(` ${plain}`));
  return plain ? [...new Set([...misspelt(text, names), ...begun])].slice(0, 10) : [];
}

// The entries that a text stands for, by the rules of drcove.vectors.lookup. A test compares the two.
const entries = cached(async () => {
  const own = await block("entries"), index = (names) => new Map(names.map((name, row) => [name, row]).reverse());
  const [exact, keyed, matter] = [index(own.words), index(own.keys), new Set(data.matter)];
  const rowOf = (text) => exact.get(text) ?? exact.get(text.toLowerCase()) ?? (stop.has(fold(text)) || !fold(text) ? undefined : keyed.get(nameKey(text)));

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
  return { ...own, rowOf, rowsOf };
});
const allVectors = cached(async () => new Int8Array(await unpacked("vectors").arrayBuffer()));

// The 50 entries nearest to a text, each with its cosine and the contexts that it shares with the text.
async function neighbours(text) {
  const [{ words, weights, contexts, rowOf, rowsOf }, vectors] = await Promise.all([entries(), allVectors()]);
  const rows = rowsOf(text), dim = vectors.length / words.length, query = new Float32Array(dim);
  for (const row of rows) {
    const vector = vectors.subarray(row * dim, (row + 1) * dim), scale = weights[row] / (Math.hypot(...vector) || 1);
    vector.forEach((x, j) => { query[j] += x * scale; });
  }
  const own = new Set([...rows, ...pieces(text).map(rowOf)]), length = Math.hypot(...query) || 1;
  const cosines = words.map((_, row) => {
    let [dot, square] = [0, 0];
    for (let j = 0, at = row * dim; j < dim; j++, at++) { dot += query[j] * vectors[at]; square += vectors[at] * vectors[at]; }
    return dot / (Math.sqrt(square) || 1) / length;
  });
  const mine = rows.flatMap((row) => contexts[row]);
  const shared = (row) => contexts[row].filter((each) => mine.includes(each)).slice(0, 4).map((each) => words[each]);
  return [...words.keys()].filter((row) => rows.length && !own.has(row)).sort((a, b) => cosines[b] - cosines[a]).slice(0, 50)
    .map((row) => ({ name: words[row], cosine: cosines[row], shared: shared(row) }));
}

