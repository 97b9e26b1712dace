// The answer to a search. Text from the corpus enters the page only as text nodes.
const [box, answer] = ["search", "answer"].map((id) => document.getElementById(id));

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}
const note = (text) => make("p", { className: "note" }, text);
const action = (text, onclick) => make("button", { className: "action", onclick }, text);
const link = (name) => make("button", { onclick() { box.value = name; search(); focus(answer.firstChild); } }, name);
const focus = (element) => Object.assign(element, { tabIndex: -1 }).focus();

// The address holds the view: `q` is what was typed, and `sort0`, `sort1` … the order of each table.
const view = () => new URLSearchParams(location.hash.slice(1));
let [tables, isTyping] = [0, false];

// The first `count` items, and a button for the rest.
function some(parent, items, draw, count, home = parent) {
  parent.replaceChildren(...items.slice(0, count).map(draw));
  const more = action(`Show all ${items.length}`, () => {
    more.remove();
    parent.append(...items.slice(count).map(draw));
    focus(parent.children[count]);
  });
  if (items.length > count) home.append(more);
}

// Each row has `values` to sort by, and a function that gives its `cells`. `rows` keeps the order shown,
// which begins as that of the column `first`, from high to low.
function table(className, header, rows, count, first = 1) {
  const body = make("tbody"), foot = make("div"), key = `sort${tables++}`, given = [...rows];
  const draw = (row) => (row.element ??= make("tr", { className: row.kind ?? "" }, ...row.cells().map((cell) => make("td", {}, cell))));
  function sort(column, sign) {
    heads.forEach((head) => head.removeAttribute("aria-sort"));
    heads[column].setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const order = ({ values: { [column]: a } }, { values: { [column]: b } }) => (column ? a - b : a.localeCompare(b));
    Object.assign(rows, [...given].sort((a, b) => sign * order(a, b)));
    foot.replaceChildren();
    some(body, rows, draw, Math.max(count, body.children.length), foot);
  }
  const heads = header.map((name, column) => {
    function onclick() {
      const sign = { ascending: -1, descending: 1 }[heads[column].getAttribute("aria-sort")] ?? (column ? -1 : 1), state = view();
      state.set(key, sign * (column + 1));
      history.replaceState(null, "", `#${state}`);
      sort(column, sign);
    }
    return make("th", { scope: "col" }, column < rows[0].values.length ? make("button", { onclick }, name) : name);
  });
  const saved = Number(view().get(key)), chosen = Math.abs(saved) - 1 in rows[0].values ? saved : -1 - first;
  sort(Math.abs(chosen) - 1, Math.sign(chosen));
  return make("div", { className: "scroll" }, make("table", { className }, make("thead", {}, make("tr", {}, ...heads)), body), foot);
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

function evidence({ evidence: word, sources, documents, together, hedged, inferred }) {
  if (!sources.length) return `${word}: the model keeps no sentence`;
  const quotes = make("div"), all = documents || together, cut = all > sources.length ? ` of ${all}` : "";
  const size = `${sources.length}${cut} ${cut || sources.length > 1 ? "sentences" : "sentence"}`;
  const doubts = [hedged && `${hedged} hedged`, inferred && word === "stated" && `${inferred} inferred`];
  some(quotes, sources, quote, 3);
  return make("details", {}, make("summary", {}, [`${word}: ${size}`, ...doubts.filter(Boolean)].join(", ")), quotes);
}

// A cell that a spreadsheet takes as text, and never as a formula.
const guarded = (value) => String(value ?? "").replace(/^(?=\s*[=+\-@](?![\d.]+$)|[\t\r])/, "'");
const quoted = (text) => `"${text.replaceAll('"', '""')}"`;

// The `pairs` of `rows`, in the order in which the rows stand when the button is pressed.
function csvButton(name, rows) {
  const counts = ["evidence", "documents", "hedged", "inferred", "confidence", "papers", "papers_about"];
  const header = [data.ends[0], "relation", data.ends[1], ...counts, "sentence", "document_ids", ...data.ends.map((end) => `${end}_type`)];
  function cells(pair) {
    const [first, second] = pair.names ?? pair.ends.map((n) => concepts[n].name);
    return [first, pair.relation[0], second, ...counts.map((key) => pair[key]), pair.sources[0]?.text, pair.document_ids, ...pair.types];
  }
  return action("Download as CSV", () => {
    const lines = [header, ...rows.flatMap((row) => row.pairs).map(cells)].map((line) => `${line.map(guarded).map(quoted).join(",")}\r\n`);
    const href = URL.createObjectURL(new Blob(["\ufeff", ...lines], { type: "text/csv" }));
    make("a", { href, download: `${name.map((part) => pieces(part).join("-").slice(0, 60)).join("-")}.csv` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
  });
}

// A copy of several rows has a line for each, whatever the layout and whichever sentences are open.
document.oncopy = (event) => {
  const chosen = getSelection(), rows = [...answer.querySelectorAll("tr")].filter((row) => chosen.containsNode(row, true));
  if (rows.length < 2 || !answer.contains(chosen.getRangeAt(0).commonAncestorContainer)) return;
  const text = (cell) => guarded((cell.querySelector("summary") ?? cell).textContent.replace(/\s+/g, " "));
  const cells = (row) => [...row.cells].map(text).map((own) => (own.includes('"') ? quoted(own) : own));
  event.clipboardData.setData("text/plain", rows.map((row) => cells(row).join("\t")).join("\n"));
  event.preventDefault();
};

// A table for each relation that has `concept` at one `end`, and the suggestions for the other end.
function pairsOf(concept, end) {
  const groups = new Map(), add = (relation, row) => groups.set(relation, [...groups.get(relation) ?? [], row]);
  for (const pair of data.pairs.filter((each) => concepts[each.ends[end]] === concept)) {
    const { name } = concepts[pair.ends[1 - end]], { papers, papers_about: about, confidence } = pair;
    const cells = () => [link(name), `${papers} of ${about}`, confidence.toFixed(2), evidence(pair)];
    add(pair.relation[end], { kind: pair.evidence, pairs: [pair], values: [name, papers, confidence], cells });
  }
  // The vectors cannot tell relations apart, so a suggestion joins no table but that of the usual one.
  const home = relations.has(data.usual[0]) ? data.usual[end] : `suggested ${data.ends[1 - end]}s`;
  for (const name of concept.suggested[end]) {
    const names = end ? [name, concept.name] : [concept.name, name];
    const pair = { names, relation: [""], types: data.ends, evidence: "suggested", documents: 0, hedged: 0, inferred: 0, sources: [] };
    add(home, { kind: "suggested", pairs: [pair], values: [name, 0, 0], cells: () => [link(name), "–", "–", "suggested: no document has both"] });
  }
  return [...groups].flatMap(([relation, rows]) => {
    const known = rows.filter(({ kind }) => kind !== "suggested");
    const types = new Set((known.length ? known : rows).map(({ pairs }) => pairs[0].types[1 - end]));
    const sizes = ["stated", "together", "suggested"].map((word) => [rows.filter(({ kind }) => kind === word).length, word]);
    return [
      make("h3", {}, `${concept.name}: ${relation}`),
      note(sizes.filter(([size]) => size).map((own) => own.join(" ")).join(", ")),
      table("pairs", [[...types].join(" or "), "papers", "confidence", "evidence"], rows, 30, 2),
      csvButton([concept.name, relation], rows),
    ];
  });
}
const relations = new Set(data.pairs.map((pair) => pair.relation[0]));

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
  const types = [...new Set(data.pairs.map((pair) => pair.types[0]))];
  const other = (pair) => (relations.size > 1 && pair.relation[0] !== data.usual[0] ? `${pair.relation[0]}: ` : "") + concepts[pair.ends[1]].name;
  const rows = concepts.flatMap(({ name, documents }, n) => (own[n].length ? [{
    pairs: own[n],
    values: [name, documents],
    cells: () => [link(name), documents, own[n].slice(0, 4).map(other).join(", ")],
  }] : []));
  if (!rows.length) return [make("p", { className: "offers" }, "Try: ", ...words.slice(0, 8).map(link))];
  return [
    make("h3", {}, `The commonest ${types.join("s and ")}s`),
    table("overview", [types.join(" or "), "documents", "likeliest pairs"], rows, 10),
    csvButton(["all pairs"], rows),
  ];
}

// The concept that a question such as "symptoms of dengue" or "dengue symptoms" is about.
function subjectOf(text) {
  const asked = new Set(["symptom", "sign", ...pieces(data.ends[1])].map(wordKey)), parts = text.replace(/\?$/, "").split(/\s+/);
  const isAsked = (word) => asked.has(wordKey(word)), isName = parts.map((word) => !isAsked(word) && !stop.has(word.toLowerCase()));
  const first = isName.indexOf(true), after = parts.findIndex((word, i) => i > first && isAsked(word));
  const name = parts.slice(first, after < 0 ? undefined : after).join(" ");
  return parts.some(isAsked) && first >= 0 && (after < 0 || !isName.includes(true, after)) && conceptOf(name) ? name : "";
}

function results(typed) {
  const text = (!conceptOf(typed) && subjectOf(typed)) || typed;
  const own = rowsOf(text), concept = conceptOf(text) ?? (own.length === 1 ? conceptOf(longForm(text, own)) : undefined);
  const name = own.length ? text : concept?.name;
  const rows = own.length ? own : rowsOf(name ?? "");
  const weight = (end) => data.pairs.reduce((sum, pair) => sum + (concepts[pair.ends[end]] === concept) * pair.confidence, 0);
  const ends = concept ? [0, 1].sort((a, b) => weight(b) - weight(a)) : [];
  const pairs = ends.flatMap((end) => pairsOf(concept, end)), shown = pairs.length ? concept.name : name;
  const found = [...pairs, ...(rows.length ? neighboursOf(rows, name) : [])];
  if (found.length && fold(shown) !== fold(typed)) found.unshift(make("p", {}, `Showing “${shown}” for “${typed}”.`));
  if (found.length) return found;
  const offers = suggestions(text).map(link);
  return [make("p", { className: "offers" }, `“${text}” is not on this page. `, offers.length ? "Did you mean: " : "", ...offers)];
}

function show() {
  const text = box.value.trim();
  tables = 0;
  answer.replaceChildren(...(text ? results(text) : overview()));
}

// A run of keystrokes is one step of the history.
function search(typing = false) {
  history[typing && isTyping ? "replaceState" : "pushState"](null, "", `#${new URLSearchParams({ q: box.value })}`);
  isTyping = typing;
  show();
}

function restore() {
  [box.value, isTyping] = [view().get("q") ?? "", false];
  show();
}
box.oninput = () => search(true);
box.onchange = () => { isTyping = false; };
window.onpopstate = restore;
restore();
