// The search. The address holds the set and the word, and all that is shown follows from it,
// so Back and Forward work.
const NEIGHBOURS = 10, SPELLINGS = 5, CLOSE_UP = 3, LONGEST_LABEL = 32;
const element = (id) => document.getElementById(id);
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
const packed = JSON.parse(element("data").textContent), sets = [];
const map = new WordMap(element("map"), (word) => go({ word }, { moves: false }));
let state = { set: 0, word: "" }, isTyping = false;

const address = (change) => `#${new URLSearchParams({ ...state, ...change })}`;

// Typing one word makes one step in the history.
function go(change, { moves = true, typing = false } = {}) {
  history[typing && isTyping ? "replaceState" : "pushState"](null, "", address(change));
  show(moves, typing);
}

function show(moves = true, typing = false) {
  const asked = new URLSearchParams(location.hash.slice(1)), set = Number(asked.get("set"));
  const isSection = location.hash && !asked.has("word");
  if (!isSection) state = { set: set in packed ? set : 0, word: asked.get("word") ?? "" };
  isTyping = typing;
  element("set").selectedIndex = state.set;
  if (!typing) element("search").value = state.word;

  const vectors = (sets[state.set] ??= new Vectors(packed[state.set]));
  const row = vectors.find(state.word), { words, points } = vectors;
  const [all, mapped] = [words, points].map((some) => (row === undefined ? [] : vectors.nearest(row, NEIGHBOURS, some.length)));
  const say = (title, word = "", reason = "") => {
    element("status").replaceChildren(title, make("bdi", { textContent: word }));
    element("reason").textContent = reason;
  };
  element("note").textContent = vectors.note;
  list("nearest", "Among all words", vectors, all);
  list("near", "On the map", vectors, points.length < words.length ? mapped : []);
  if (row !== undefined) {
    say("Neighbours of ", vectors.label(row), aboutNeighbours(vectors, row));
  } else if (state.word) {
    const close = vectors.closeSpellings(state.word, SPELLINGS).map((other) => [other]);
    say("No neighbours for ", state.word, whyMissing(vectors) + (close.length ? "" : " No word is spelled much like it."));
    list("nearest", "Close spellings", vectors, close);
  } else {
    say("Type a word, or choose one on the map.");
  }
  mark(vectors, row, mapped, moves && !(isSection && map.dots.length));
}

function aboutNeighbours(vectors, row) {
  const { words, points, order, total } = vectors;
  const isSame = vectors.lower(state.word).normalize() === vectors.lower(words[row]).normalize();
  const shared = isSame ? "" : `“${state.word}” has this word's vector.`;
  const part = words.length < total ? `They are sought among the ${order} ${count(words.length)} words.` : "";
  const off = `It is not among the ${count(points.length)} mapped words, so it is marked amid the nearest of them.`;
  return `${shared} ${row < points.length ? "" : off} ${part}`;
}

function whyMissing({ words, order, total, isWhole, hasSubwords, minCount }) {
  const ask = "The command spacy-w2v neighbors";
  if (!isWhole) {
    return `This page holds the ${order} ${count(words.length)} of ${count(total)} words, and it is not one of them. ${ask} searches all.`;
  }
  if (hasSubwords) {
    return `It is not in the vocabulary. Subwords give it a vector, but this page does not hold them. ${ask} uses them.`;
  }
  if (/\s/.test(state.word)) return `It is several words, and these vectors have no such phrase. ${ask} also takes sums of words.`;
  return minCount > 1
    ? `It has no vector. A word gets one only if the text has it ${minCount} times or more.`
    : `It has no vector, as it is not among these ${count(total)} words.`;
}

const count = (number) => number.toLocaleString("en");

function list(id, title, vectors, entries) {
  const rows = entries.map(([row, cosine]) => {
    const line = make("tr"), word = vectors.words[row], link = make("a", { href: address({ word }) });
    link.append(make("bdi", { textContent: vectors.label(row) }));
    line.insertCell().append(link);
    line.insertCell().append(cosine?.toFixed(2) ?? "");
    return line;
  });
  element(id).replaceChildren(...(rows.length ? [make("caption", { textContent: title }), ...rows] : []));
}

function mark(vectors, row, mapped, moves) {
  const { points, words } = vectors, near = mapped.map(([other]) => other);
  const dot = (at, kind, point = points[at]) => {
    const letters = [...vectors.label(at)];
    const text = letters.length > LONGEST_LABEL ? `${letters.slice(0, LONGEST_LABEL - 1).join("")}…` : letters.join("");
    return { word: words[at], text, kind, point };
  };
  // A word that is not mapped goes beside the neighbour that is closest to the others.
  // One whose cosine is higher by 0.1 counts about seven times as much.
  const closeness = (at) =>
    -mapped.reduce((sum, [other, cosine]) => sum + Math.exp(20 * cosine) * distance(points[near[at]], points[other]), 0);
  const amid = () => points[near[best(near.length, 1, closeness)[0][0]]].map((value) => value * 0.97);
  const chosen = row === undefined ? [] : [dot(row, "chosen", points[row] ?? amid())];
  const rest = [...points.keys()].filter((at) => at !== row && !near.includes(at));
  map.show([...chosen, ...near.map((at) => dot(at, "near")), ...rest.map((at) => dot(at, ""))]);
  if (moves) map.look(chosen[0]?.point ?? [0, 0], chosen.length ? CLOSE_UP : 1);
}

element("search").oninput = ({ target }) => go({ word: target.value.trim() }, { typing: true });
element("set").onchange = ({ target }) => go({ set: target.selectedIndex });
element("form").onsubmit = (event) => {
  event.preventDefault();
  isTyping = false;
};
element("in").onclick = () => map.move(2);
element("out").onclick = () => map.move(1 / 2);
element("whole").onclick = () => map.look([0, 0], 1);
addEventListener("hashchange", () => show());
show();
