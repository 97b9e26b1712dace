// The answer to a search. Text from the corpus enters the page only as text nodes.
const [box, answer] = ["search", "answer"].map((id) => document.getElementById(id));

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}
const note = (text) => make("p", { className: "note" }, text);
const action = (text, onclick) => make("button", { className: "action", onclick }, text);
const link = (name) => make("button", { onclick() { box.value = name; search(); box.scrollIntoView({ block: "nearest" }); } }, name);

// The first `count` items, and a button for the rest.
function some(parent, items, draw, count, home = parent) {
  parent.replaceChildren(...items.slice(0, count).map(draw));
  const more = action(`Show all ${items.length}`, () => { parent.append(...items.slice(count).map(draw)); more.remove(); });
  if (items.length > count) home.append(more);
}

// Each row has `values` to sort by, and a function that gives its `cells`.
function table(className, header, rows, count, sorted = 1) {
  const body = make("tbody"), foot = make("div");
  const draw = (row) => make("tr", { className: row.kind ?? "" }, ...row.cells().map((cell) => make("td", {}, cell)));
  function sort(column, sign) {
    heads.forEach((head) => head.removeAttribute("aria-sort"));
    heads[column].setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const order = ({ values: { [column]: a } }, { values: { [column]: b } }) => (column ? a - b : a.localeCompare(b));
    foot.replaceChildren();
    some(body, [...rows].sort((a, b) => sign * order(a, b)), draw, count, foot);
  }
  const heads = header.map((name, column) => {
    const onclick = () => sort(column, { ascending: -1, descending: 1 }[heads[column].getAttribute("aria-sort")] ?? (column ? -1 : 1));
    return make("th", { scope: "col" }, column < rows[0].values.length ? make("button", { onclick }, name) : name);
  });
  sort(sorted, -1);
  return make("div", {}, make("table", { className }, make("thead", {}, make("tr", {}, ...heads)), body), foot);
}

// The words of a sentence that stand for a name: the name itself, its abbreviation, or its words.
function places(found, name) {
  const keys = pieces(name).map(wordKey), own = found.map((word) => wordKey(word[0]));
  const whole = own.flatMap((_, i) => (keys.every((key, k) => own[i + k] === key) ? keys.map((_, k) => i + k) : []));
  const short = found.flatMap((word, i) => (abbreviates(word[0], name) ? [i] : []));
  return whole.length || short.length ? [...whole, ...short] : own.flatMap((key, i) => (keys.includes(key) ? [i] : []));
}

function highlighted(text, names) {
  const found = [...text.matchAll(WORD)], marked = names.map((name) => places(found, name)), parts = [];
  let done = 0;
  for (let i = 0; i < found.length; i++) {
    const end = marked.findIndex((own) => own.includes(i)), start = found[i].index;
    if (end < 0) continue;
    while (marked[end].includes(i + 1)) i++;
    const stop = found[i].index + found[i][0].length;
    parts.push(text.slice(done, start), make("mark", { className: `end${end}` }, text.slice(start, stop)));
    done = stop;
  }
  return [...parts, text.slice(done)];
}

function quote({ text, names, id, pmid, remark }) {
  const href = `https://pubmed.ncbi.nlm.nih.gov/${pmid}/`;
  const source = pmid ? make("a", { href, target: "_blank", rel: "noopener" }, `PMID ${pmid}`) : id;
  return make("blockquote", {}, ...highlighted(text, names), " ", make("cite", {}, source, remark));
}

function evidence({ sources, documents }) {
  if (!sources.length) return "stated in the table that the model was given";
  const quotes = make("div"), cut = documents > sources.length ? ` of ${documents}` : "";
  some(quotes, sources, quote, 3);
  return make("details", {}, make("summary", {}, `stated: ${sources.length}${cut} ${cut || sources.length > 1 ? "sentences" : "sentence"}`), quotes);
}

function download(name, rows) {
  const cell = (value) => `"${String(value ?? "").replace(/^(?=\s*[=+\-@]|[\t\r])/, "'").replaceAll('"', '""')}"`;
  const content = `\ufeff${rows.map((row) => row.map(cell).join(",")).join("\r\n")}\r\n`;
  const href = URL.createObjectURL(new Blob([content], { type: "text/csv" }));
  make("a", { href, download: `${pieces(name).join("-").slice(0, 80) || "pairs"}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

function csvButton(name, pairs, guesses = []) {
  const names = (pair) => pair.ends.map((n) => concepts[n].name);
  const stated = (pair) => [...names(pair), "stated", pair.documents, pair.confidence, pair.sources[0]?.text, pair.sources.map(({ id }) => id).join("; ")];
  const header = [...data.ends, "evidence", "documents", "confidence", "sentence", "document_ids"];
  return action("Download as CSV", () => download(name, [header, ...pairs.map(stated), ...guesses.map((ends) => [...ends, "suggested", 0, "", "", ""])]));
}

// The pairs that have `concept` at one `end`, and the suggestions for the other end.
function pairsOf(concept, end) {
  const pairs = data.pairs.filter((pair) => concepts[pair.ends[end]] === concept), guesses = concept.suggested[end];
  if (!pairs.length && !guesses.length) return [];
  const stated = pairs.map((pair) => {
    const { name } = concepts[pair.ends[1 - end]], { documents, confidence } = pair;
    return { kind: "stated", values: [name, documents, confidence ?? 0], cells: () => [link(name), documents, confidence?.toFixed(2) ?? "", evidence(pair)] };
  });
  const suggested = guesses.map((name) => ({ kind: "suggested", values: [name, 0, 0], cells: () => [link(name), "–", "–", "suggested: no sentence states it"] }));
  const other = data.ends[1 - end], both = guesses.map((name) => (end ? [name, concept.name] : [concept.name, name]));
  return [
    make("h3", {}, `${concept.name}${end ? `, as a ${data.ends[1]}` : ""}: ${pairs.length || "no"} stated ${other}${pairs.length === 1 ? "" : "s"}`),
    table("pairs", [other, "documents", "confidence", "evidence"], [...stated, ...suggested], 30),
    csvButton(concept.name, pairs, both),
  ];
}

function neighboursOf(rows, text) {
  const lines = neighbours(rows, text).map(([row, cosine]) => ({
    values: [words[row], cosine],
    cells: () => [link(words[row]), cosine.toFixed(2), sharedContexts(rows, row).join(", ")],
  }));
  const seen = rows.map((row) => `“${words[row]}” occurs ${data.counts[row].toLocaleString("en")} times.`);
  if (!lines.length) return [];
  return [make("h3", {}, `Terms used like ${text}`), note(seen.join(" ")), table("neighbours", ["term", "cosine", "words near both"], lines, 10)];
}

function overview() {
  const own = concepts.map(() => []);
  data.pairs.forEach((pair) => own[pair.ends[0]].push(pair));
  const rows = concepts.flatMap(({ name, documents }, n) => (own[n].length ? [{
    values: [name, documents],
    cells: () => [link(name), documents, own[n].slice(0, 4).map((pair) => concepts[pair.ends[1]].name).join(", ")],
  }] : []));
  if (!rows.length) return [make("p", { className: "offers" }, "Try: ", ...words.slice(0, 8).map(link))];
  return [
    make("h3", {}, `The best-attested ${data.ends[0]}s`),
    table("overview", [data.ends[0], "documents", `commonest ${data.ends[1]}s`], rows, 10),
    csvButton("pairs", data.pairs),
  ];
}

function results(text) {
  const own = rowsOf(text), concept = conceptOf(text) ?? (own.length === 1 ? conceptOf(longForm(text, own)) : undefined);
  const name = own.length ? text : concept?.name;
  const rows = own.length ? own : rowsOf(name ?? "");
  const ends = concept ? [0, 1].sort((a, b) => concept.counts[b] - concept.counts[a]) : [];
  const found = [...ends.flatMap((end) => pairsOf(concept, end)), ...(rows.length ? neighboursOf(rows, name) : [])];
  if (found.length) return found;
  const offers = suggestions(text).map(link);
  return [make("p", { className: "offers" }, `“${text}” is not on this page. `, offers.length ? "Did you mean: " : "", ...offers)];
}

function search() {
  const text = box.value.trim();
  answer.replaceChildren(...(text ? results(text) : overview()));
}
box.oninput = search;
search();
