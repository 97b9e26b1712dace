// Tables, their sentences and their files. Text from the corpus enters the page only as text nodes.
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter((child) => child || child === 0));
  return element;
}
const counted = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
const address = (values) => `#${new URLSearchParams(values)}`;
const link = (name) => make("a", { href: address({ q: name }) }, name);
const joined = (parts, gap = ", ") => parts.flatMap((part, n) => (n ? [gap, part] : [part]));

// The address holds the whole view, and the page is drawn from it alone:
// `q` is what was typed, `tab` the tab, `sort.KEY` the order of a table,
// and each `on` names a row that is open, a list that is shown whole or a table that is not grouped.
const view = () => new URLSearchParams(location.hash.slice(1));
const isOn = (key) => view().getAll("on").includes(key);

// Change the view within one step of the history, and put the focus on the element with this id.
function change(name, values, focused) {
  const state = view();
  state.delete(name);
  values.forEach((value) => state.append(name, value));
  history.replaceState(null, "", address(state));
  show(focused);
}
function toggle(key, focused = key) {
  const others = view().getAll("on").filter((each) => each !== key);
  change("on", isOn(key) ? others : [...others, key], focused);
}

// The button that shows a whole list, and then moves the focus to the id `next`.
const showAll = (key, size, next) => make("button", { className: "action", onclick: () => toggle(`all.${key}`, next) }, `Show all ${size}`);

// The rows of a term, as drcove.report.contents wrote them. `said` has the flags of each document's triplet.
const [HEDGED, INFERRED] = [1, 2];
async function rowsOfTerm(term) {
  return (await item("tables", data.sizes[0], term.number)).map(([other, isBackward, relation, confidence, papers, about, together, said, cited]) => {
    const evidence = said.length && !(said[0] & INFERRED) ? "stated" : said.length || together ? "together" : "suggested";
    const [hedged, inferred] = [HEDGED, INFERRED].map((flag) => said.filter((flags) => flags & flag).length);
    return { term, other: concepts[other], isBackward, relation, confidence, papers, about, together, said, cited, evidence, hedged, inferred };
  });
}
const quoteOf = (number) => item("quotes", data.sizes[1], number);

// A sentence with the mentions of a row's two terms marked, and those of anything narrower.
function highlighted(text, mentions, { term, other }) {
  const ends = [term.concepts, [other]].map((own) => own.map((concept) => concept.row));
  const marks = new Map([[term.name.toLowerCase(), 0], [other.name.toLowerCase(), 1]]);
  for (const [words, rows] of mentions) {
    const own = (row) => [row], wider = (row) => concepts[row].broader;
    const end = [own, wider].flatMap((reach) => [1, 0].filter((n) => rows.flatMap(reach).some((row) => ends[n].includes(row))))[0];
    marks.set(words.toLowerCase(), end ?? marks.get(words.toLowerCase()));
  }
  const names = [...marks.keys()].sort((a, b) => b.length - a.length).map((name) => name.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"));
  return text.split(new RegExp(`(?<![\\p{L}\\p{N}])(${names.join("|")})(?![\\p{L}\\p{N}])`, "iu")).map((part, n) => {
    const end = marks.get(part.toLowerCase());
    return n % 2 && end !== undefined ? make("mark", { className: `end${end}` }, part) : part;
  });
}

async function quotes(row, key) {
  const shown = isOn(`all.${key}`) ? row.cited : row.cited.slice(0, 3), missing = row.together - row.cited.length;
  const more = shown.length < row.cited.length && showAll(key, row.cited.length, `${key}.3`);
  const blocks = (await Promise.all(shown.map(quoteOf))).map(([id, pmid, title, text, mentions], n) => {
    const href = `https://pubmed.ncbi.nlm.nih.gov/${pmid}/`, flags = row.said[n];
    const source = pmid ? make("a", { href, target: "_blank", rel: "noopener" }, `PMID ${pmid}`) : id;
    const how = flags === undefined ? "" : flags & INFERRED ? "inferred from two sentences" : "stated";
    const parts = [how, flags & HEDGED && "hedged", source, text ? title !== text && title : "the page does not have this sentence"];
    return make("blockquote", { id: `${key}.${n}`, className: how === "stated" ? how : "" }, ...highlighted(text, mentions, row), make("cite", {}, ...joined(parts.filter(Boolean), " · ")));
  });
  const rest = !more && missing > 0 && make("p", { className: "note" }, `Both terms are also in ${counted(missing, "paper")} that the page does not cite.`);
  return make("tr", { className: "quotes" }, make("td", { colSpan: 4 }, ...blocks, more, rest));
}

// The cells of a pair, and below them its sentences if they are open.
async function pairLines(row, key) {
  const { papers, about, evidence, said, inferred } = row, share = make("span", { className: "share" }, `${papers} of ${about}`);
  share.style.setProperty("--share", `${papers ? Math.max(4, 100 * papers / about) : 0}%`);
  const size = evidence === "stated" ? said.length - inferred : Math.max(row.together, row.cited.length);
  const doubts = evidence === "stated" && said[0] & HEDGED ? ", hedged" : "";  // the best sentence is
  const opener = make("button", { id: key, ariaExpanded: String(isOn(key)), onclick: () => toggle(key) }, `${evidence} in ${size}`, doubts);
  const cells = [link(row.other.name), share, row.confidence.toFixed(2), row.cited.length ? opener : evidence];
  return [line(cells, evidence), ...(isOn(key) ? [await quotes(row, key)] : [])];
}
const line = (cells, kind = "") => make("tr", { className: `row ${kind}` }, ...cells.map((cell) => make("td", {}, cell)));

// A table under its heading. `columns` gives each column's name and what it is sorted by, `lines` draws a row,
// `group` gives the heading that a row stands under, and `pairs` what a row adds to the CSV `file`.
async function table({ key, className, title, columns, rows, count, lines, group, file, pairs }) {
  const sort = Number(view().get(`sort.${key}`)), value = columns[Math.abs(sort) - 1]?.[1];
  const order = (a, b) => (typeof a === "string" ? a.localeCompare(b) : a - b);
  const sorted = value ? [...rows].sort((a, b) => Math.sign(sort) * order(value(a), value(b))) : rows;
  const heads = columns.map(([name, own], n) => {
    const isSorted = value && Math.abs(sort) === n + 1, id = `sort.${key}.${n}`;
    const onclick = () => change(`sort.${key}`, [isSorted ? -sort : n ? -n - 1 : 1], id);
    return make("th", { scope: "col", ariaSort: isSorted ? (sort > 0 ? "ascending" : "descending") : null }, own ? make("button", { id, onclick }, name) : name);
  });
  const isGrouped = group && !isOn(`flat.${key}`), groups = new Map(sorted.map((row) => [isGrouped ? group(row) : "", []]));
  sorted.forEach((row) => groups.get(isGrouped ? group(row) : "").push(row));
  // At first a group shows only its best few of the best rows, so that several groups fit on the screen.
  const arranged = [...groups.values()].flat(), best = new Set(sorted.slice(0, count)), isWhole = isOn(`all.${key}`);
  let next;  // the id of the first row that "Show all" adds
  const bodies = await Promise.all([...groups].map(async ([name, own]) => {
    const first = own.filter((row) => best.has(row)).slice(0, name ? 4 : count), part = `${key}.${name}`;
    const shown = isWhole || isOn(`all.${part}`) ? own : first, hidden = own.length - shown.length;
    if (hidden) next ??= `new.${part}`;
    if (!shown.length) return "";
    const drawn = await Promise.all(shown.map(lines));
    drawn[first.length]?.[0].querySelector("a").setAttribute("id", `new.${part}`);
    const rest = hidden > 0 && make("button", { onclick: () => toggle(`all.${part}`, `new.${part}`) }, `${hidden} more`);
    const heading = name && make("tr", { className: "system" }, make("th", { scope: "rowgroup", colSpan: columns.length }, name, " ", rest));
    return make("tbody", {}, heading, ...drawn.flat());
  }));
  const more = next && showAll(key, rows.length, next);
  const grouping = group && make("label", {}, make("input", { type: "checkbox", id: `flat.${key}`, checked: isGrouped, onchange: () => toggle(`flat.${key}`) }), " By organ system");
  const saving = file && make("button", { onclick: async () => download(file, (await Promise.all(arranged.map(pairs))).flat()) }, "Download as CSV");
  const bar = make("div", { className: "bar" }, make("h3", {}, title), grouping, saving);
  return make("section", {}, bar, make("table", { className }, make("thead", {}, make("tr", {}, ...heads)), ...bodies), more);
}

// A cell that a spreadsheet takes as text, and never as a formula.
const guarded = (value) => String(value ?? "").replace(/^(?=\s*[=+\-@](?![\d.]+$)|[\t\r])/, "'");
const quoted = (text) => `"${text.replaceAll('"', '""')}"`;

// Rows as CSV, with the columns of `related`. A paper is given by its PMID if that is known, and else by its id.
async function download(name, rows) {
  const header = ["subject", "relation", "term", "concept", "type", "organ_system", "evidence", "confidence", "papers", "papers_about"];
  header.push("together", "documents", "hedged", "inferred", "sentence", "document_ids");
  const cells = await Promise.all(rows.map(async (row) => {
    const cited = await Promise.all(row.cited.map(quoteOf)), { name: term, id, type, system } = row.other;
    const ids = cited.map(([own, pmid]) => (pmid ? `pmid:${pmid}` : own)).filter(Boolean).join("; ");
    return [row.term.name, row.relation, term, id, type, system, row.evidence, row.confidence, row.papers, row.about,
      row.together, row.said.length, row.hedged, row.inferred, cited[0]?.[3], ids];
  }));
  const text = [header, ...cells].map((own) => `${own.map(guarded).map(quoted).join(",")}\r\n`).join("");
  const href = URL.createObjectURL(new Blob(["\ufeff", text], { type: "text/csv" }));
  make("a", { href, download: `${name.map((part) => pieces(part).join("-").slice(0, 60)).join("-")}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

// A copy of several rows has a line for each, whatever the layout and whichever sentences are open.
document.oncopy = (event) => {
  const chosen = getSelection(), rows = [...answer.querySelectorAll("tr:not(.quotes)")].filter((row) => chosen.containsNode(row, true));
  if (rows.length < 2 || !answer.contains(chosen.getRangeAt(0).commonAncestorContainer)) return;
  const cells = (row) => [...row.cells].map((cell) => guarded((cell.firstChild?.textContent ?? "").replace(/\s+/g, " "))).map((own) => (own.includes('"') ? quoted(own) : own));
  event.clipboardData.setData("text/plain", rows.map((row) => cells(row).join("\t")).join("\n"));
  event.preventDefault();
};

