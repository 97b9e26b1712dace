// What the page shows for an address: the start page, a term's profile, or a phrase's neighbours.
const [box, notice, answer] = ["search", "notice", "answer"].map((id) => document.getElementById(id));
const TITLE = document.title, SIMILAR = "similar terms";
const note = (...parts) => make("p", { className: "note" }, ...parts);
const hasType = (term, type) => term.concepts.some((concept) => concept.type === type);
const isEnd = (type) => data.ends.includes(type);
const mainConcept = (term) => term.concepts.reduce((best, own) => (own.documents > best.documents ? own : best));

// Between a disease and a symptom, a row without a triplet joins those of the usual relation.
const isUsual = ({ term, other }) => isEnd(other.type) && hasType(term, data.ends[1 - data.ends.indexOf(other.type)]);

// The tab and the table of a row. What a drug causes or treats is in one table, whether it is a disease or a symptom.
function placeOf(row) {
  const { type } = row.other, isEffect = hasType(row.term, "drug") && !isEnd("drug") && ["disease", "symptom"].includes(type);
  const tab = isEffect ? "effects and uses" : `${type}s`;
  if (row.evidence === "suggested") return [tab, `suggested ${type}s`, 3];
  if (isUsual(row) && [...data.usual, ""].includes(row.relation)) return [tab, tab, 0];
  return row.evidence === "stated" ? [tab, row.relation, 1] : [tab, `${isEffect ? "conditions" : tab} mentioned with it`, 2];
}

// A term's rows by tab and then by table. Each table lists a name once, and the last resort lists only new names.
async function tabsOf(term) {
  const placed = (await rowsOfTerm(term)).map((row) => [row, ...placeOf(row)]), tabs = new Map();
  const order = ["symptoms", "effects and uses", "diseases", "drugs", "genes"];
  const rank = ([, tab]) => (order.includes(tab) ? order.indexOf(tab) : order.length);
  const mixed = ([row, tab]) => (tab === order[1] ? row.confidence : 0);
  for (const [row, tab, title, kind] of placed.sort((a, b) => rank(a) - rank(b) || a[3] - b[3] || mixed(b) - mixed(a))) {
    const own = tabs.get(tab) ?? tabs.set(tab, new Map()).get(tab), rows = own.get(title) ?? [];
    const rivals = kind === 2 ? [...own.values()].flat() : rows;
    if (!rivals.some(({ other }) => other.name === row.other.name)) own.set(title, [...rows, row]);
  }
  return tabs;
}
const supported = (tables) => [...tables.values()].flat().filter((row) => row.evidence !== "suggested");

function pairTable(term, title, rows) {
  const key = title.replaceAll(" ", "-"), isProfile = title === `${data.ends[1]}s` && rows.some((row) => row.other.system);
  const papers = rows[0].isBackward ? `papers on the ${data.ends[0]}` : "papers";
  return table({
    key, title, rows, className: "pairs", count: title === `${data.ends[1]}s` ? 40 : 15, file: [term.name, title], pairs: (row) => row,
    columns: [["term", (row) => row.other.name], [papers, (row) => row.papers], ["confidence", (row) => row.confidence], ["evidence"]],
    lines: (row) => pairLines(row, `${key}.${row.other.row}`),
    group: isProfile && ((row) => row.other.system || "Other findings"),
  });
}

async function neighbourTable(text) {
  const rows = await neighbours(text);
  if (!rows.length) return note(`“${text}” is too rare in these papers to have a vector.`);
  const { words, counts, rowsOf } = await entries();
  const seen = rowsOf(text).map((row) => `“${words[row]}” occurs ${counted(counts[row], "time")}.`);
  const own = await table({
    key: "similar", className: "neighbours", title: `Terms used like ${text}`, rows, count: 10,
    columns: [["term", (row) => row.name], ["cosine", (row) => row.cosine], ["words near both"]],
    lines: (row) => [line([link(row.name), row.cosine.toFixed(2), row.shared.join(", ")])],
  });
  own.append(note(seen.join(" ")));
  return own;
}

function heading(term) {
  const { about, documents, type, broader } = mainConcept(term), rows = term.concepts.map((own) => own.row);
  const kinds = term.concepts.map((own) => `${own.type}${own.id && ` ${own.id}`}`).join(", ");
  const sizes = documents ? ` · Mentioned in ${counted(documents, "paper")}, and the subject of ${about.toLocaleString("en")}` : "";
  function relatives(label, found) {
    const names = [...new Set(found.map((own) => own.name))].filter((name) => name !== term.name && byName.has(name));
    return names.length > 0 && note(label, ...joined(names.slice(0, 4).map(link)), names.length > 4 && ` and ${names.length - 4} more`);
  }
  const narrower = concepts.filter((own) => own.broader.some((row) => rows.includes(row))).sort((a, b) => b.documents - a.documents);
  const wider = broader.map((row) => concepts[row]).sort((a, b) => a.documents - b.documents);
  return [make("h2", { id: "top", className: type }, term.name), note(kinds, sizes), relatives("Includes ", narrower), relatives("A kind of ", wider)];
}

// The tab that a question asks for. `asked` has types, and "treat" or "cause".
function askedTab(term, asked) {
  if (hasType(term, "drug") && !isEnd("drug") && !asked.includes("gene") && asked.length) return "effects and uses";
  const type = asked.find((own) => own !== "treat" && own !== "cause");
  if (type || asked.includes("treat")) return `${type ?? "drug"}s`;
  return asked.length ? `${hasType(term, data.ends[1]) ? data.ends[0] : data.ends[1]}s` : "";
}

async function profile(typed, { term, name, asked, isWider }) {
  const tabs = await tabsOf(term), wanted = askedTab(term, asked), names = [...tabs.keys(), SIMILAR];
  const own = data.ends.flatMap((end, n) => (hasType(term, end) ? `${data.ends[1 - n]}s` : []));
  const usual = [...own, ...tabs.keys()].find((tab) => tabs.has(tab) && supported(tabs.get(tab)).length) ?? names[0];
  const tab = [view().get("tab"), wanted, usual].find((own) => names.includes(own));
  const said = [];
  if (isWider) said.push(`“${name}” has no profile of its own. Showing the wider name “${term.name}”.`);
  else if (fold(name) !== fold(term.name)) said.push(`Showing “${term.name}” for “${name}”.`);
  if (wanted && !tabs.has(wanted)) said.push(`The page has no ${wanted} for “${term.name}”.`);
  const links = names.map((own) => make("a", { id: `tab.${own}`, href: address({ q: typed, tab: own }), ariaCurrent: own === tab ? "page" : null },
    own[0].toUpperCase() + own.slice(1), " ", tabs.has(own) && make("small", {}, supported(tabs.get(own)).length)));
  if (tab === SIMILAR) {
    const text = (await entries()).rowsOf(name).length && !asked.length ? name : term.name;
    return [said, ...heading(term), make("nav", {}, ...links), await neighbourTable(text)];
  }
  const isAsked = ([title]) => asked.some((word) => title.toLowerCase().startsWith(word) && ["treat", "cause"].includes(word));
  const tables = [...tabs.get(tab)].sort((a, b) => isAsked(b) - isAsked(a));
  return [said, ...heading(term), make("nav", {}, ...links), ...await Promise.all(tables.map((own) => pairTable(term, ...own)))];
}

async function results(typed) {
  const found = understand(typed);
  if (found.term) return profile(typed, found);
  const { words, rowsOf } = await entries(), isKnown = rowsOf(typed).length > 0;
  const listed = found.name.split(/,| and | or | with /).flatMap((part) => termOf(part.trim())?.name ?? []);
  const close = [...new Set([...listed, ...offers(found.name, isKnown ? [...byName.keys()] : [...byName.keys(), ...words])])].map(link);
  const said = `“${typed}” ${isKnown ? "has no profile" : "is not on this page"}.`;
  return [[said], close.length > 0 && make("p", { className: "offers" }, "Did you mean ", ...joined(close), "?"), isKnown && await neighbourTable(typed)];
}

// The terms of each type that most papers are about, each with its best rows.
async function overview() {
  const byType = new Map(["disease", "drug", "symptom", "gene"].map((type) => [type, []]));
  for (const term of terms) {
    const type = hasType(term, data.ends[0]) ? data.ends[0] : mainConcept(term).type;
    (byType.get(type) ?? byType.set(type, []).get(type)).push(term);
  }
  const types = [...byType.keys()].filter((type) => byType.get(type).length), type = types.find((own) => `${own}s` === view().get("tab")) ?? types[0];
  if (!type) return [[], make("p", { className: "offers" }, "Look up any word to see those that are used like it, such as ", ...joined((await entries()).words.slice(0, 8).map(link)), ".")];
  const own = (term) => term.concepts.find((concept) => concept.type === type);
  const isHeading = (term) => own(term).aboutItself < own(term).about * 2 / 3;  // as "infection" is
  const rows = byType.get(type).sort((a, b) => isHeading(a) - isHeading(b) || own(b).about - own(a).about);
  async function lines(term) {
    const [best = new Map()] = (await tabsOf(term)).values(), names = new Set(supported(best).map((row) => row.other.name));
    return [line([link(term.name), own(term).about.toLocaleString("en"), [...names].slice(0, 4).join(", ")])];
  }
  const example = rows[0].name, asking = type === "disease" ? [`symptoms of ${example}`, ...(types.includes("drug") ? [`drugs for ${example}`] : [])] : [example];
  const links = types.map((each) => make("a", { id: `tab.${each}s`, href: address({ tab: `${each}s` }), ariaCurrent: each === type ? "page" : null },
    `${each[0].toUpperCase()}${each.slice(1)}s `, make("small", {}, byType.get(each).length.toLocaleString("en"))));
  return [[], make("h2", { id: "top" }, "Look up a term, and read the evidence"),
    make("p", {}, "Type a name, a synonym, an abbreviation or a question, such as ", ...joined(asking.map(link), " or "), "."), make("nav", {}, ...links),
    await table({
      key: "start", className: "overview", title: `The ${type}s that most papers are about`, rows: rows.slice(0, 200), count: 20, lines,
      columns: [[type, (term) => term.name], ["papers", (term) => own(term).about], ["best rows"]],
    }),
    make("button", { className: "action", onclick: () => downloadAll(rows, type) }, `Download the rows of every ${type} as CSV`)];
}

async function downloadAll(listed, type) {
  const tabs = await Promise.all(listed.map(tabsOf));
  download(["all", `${type}s`], tabs.flatMap((own) => [...own.values()].flatMap(supported)));
}

// Draw the view of the address. If a later view is asked for meanwhile, this one is dropped.
let latest;
async function show(focused) {
  const mine = (latest = {}), typed = (view().get("q") ?? "").trim();
  answer.ariaBusy = "true";
  await ready;
  const [said, ...parts] = await (typed ? results(typed) : overview());
  if (mine !== latest) return;
  notice.textContent = said.join(" ");
  answer.replaceChildren(...parts.filter(Boolean));
  document.title = typed ? `${typed} · ${TITLE}` : TITLE;
  const element = focused && (document.getElementById(focused) ?? answer.querySelector("h3, a") ?? notice);
  if (element) Object.assign(element, element.tabIndex < 0 && { tabIndex: -1 }).focus({ preventScroll: focused === "top" });
  answer.ariaBusy = "false";
}

// A run of keystrokes is one step of the history, and so is a link that is followed.
let isTyping = false;
function restore(focused) {
  [box.value, isTyping] = [view().get("q") ?? "", false];
  return show(focused);
}
box.oninput = () => {
  history[isTyping ? "replaceState" : "pushState"](null, "", address({ q: box.value }));
  isTyping = true;
  show();
};
box.onchange = () => { isTyping = false; };
document.onclick = (event) => {
  const own = event.target.closest("a[href^='#']"), isTab = own?.id.startsWith("tab.");
  if (!own || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  history.pushState(null, "", own.getAttribute("href"));
  restore(isTab ? own.id : "top").then(() => isTab || scrollTo(0, 0));
};
window.onpopstate = () => restore(document.activeElement === box ? "" : "top");
if (box.value) box.oninput();  // typed while the file was still opening
else restore();
