// The report's map: searching, choosing a word and listing its neighbours.
// Words reach the page through textContent and value alone, so they stay text.
(async () => {
  const element = (id) => document.getElementById(id);
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const data = JSON.parse(element("data").textContent);
  const options = { actions: false, tooltip: false, defaultStyle: false };
  if (data.loss) await vegaEmbed("#loss", data.loss, { ...options, renderer: "svg" });
  const { view } = await vegaEmbed("#map", data.chart, { ...options, renderer: "canvas" });
  const REACH = 0.3; // half of what is seen around a chosen word; the whole map is 2 wide
  let words, byWord;

  function list(id, title, neighbors = []) {
    const rows = neighbors.map(([word, cosine]) => {
      const row = make("tr");
      const name = make(byWord.has(word) ? "button" : "span", { textContent: word });
      if (byWord.has(word)) name.onclick = () => choose((element("search").value = word), true);
      row.insertCell().append(name);
      row.insertCell().append(cosine.toFixed(3));
      return row;
    });
    const caption = make("caption", { textContent: rows.length ? title : "" });
    element(id).replaceChildren(caption, ...rows);
  }

  function choose(sought, zoom) {
    const lower = sought.toLowerCase();
    const chosen = byWord.get(sought) ?? words.find(({ word }) => word.toLowerCase() === lower);
    const near = new Map(chosen?.near);
    element("status").textContent = chosen
      ? `Neighbours of ${chosen.word}`
      : sought && `${sought} is not on the map.`;
    list("near", "On the map", chosen?.near);
    list("nearest", "Among all words", chosen?.nearest);
    const state = (one) => (one === chosen ? 2 : Number(near.has(one.word)));
    view.data(
      "words",
      words.map((one, rank) => ({ ...one, rank, state: state(one) })),
    );
    if (zoom) {
      for (const axis of ["x", "y"]) {
        view.signal(`view_${axis}`, chosen ? [chosen[axis] - REACH, chosen[axis] + REACH] : null);
      }
    }
    return view.runAsync();
  }

  function show() {
    const map = data.maps[element("set").selectedIndex];
    words = map.words;
    byWord = new Map(words.map((one) => [one.word, one]));
    element("note").textContent = map.note;
    element("known").replaceChildren(...words.map(({ word }) => make("option", { value: word })));
    return search();
  }

  const search = () => choose(element("search").value.trim(), true);
  element("set").onchange = show;
  element("search").oninput = search;
  view.addEventListener("click", (event, item) => {
    if (item?.datum?.word) choose((element("search").value = item.datum.word), false);
  });
  await show();
  element("map").view = view;
})();
