// One set of vectors, as word_map.py packs it: finding a word, its neighbours and close spellings.
class Vectors {
  constructor(data) {
    Object.assign(this, data);
    const text = atob(data.table), bytes = new Uint8Array(text.length);
    for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
    this.table = new (data.bytes === 2 ? Int16Array : Int8Array)(bytes.buffer);
    this.lengths = this.words.map((_, row) => Math.sqrt(this.dot(row, row)));
    this.shown = new Map(data.shown);
    this.rows = new Map(data.spellings);
    this.words.forEach((word, row) => this.rows.set(word, row));
  }

  dot(first, second) {
    const { table, dim } = this;
    let sum = 0;
    for (let at = 0; at < dim; at++) sum += table[first * dim + at] * table[second * dim + at];
    return sum;
  }

  lower(word) {
    return word.toLocaleLowerCase(this.isDotless ? "tr" : "en");
  }

  // Control characters are spelled out.
  label(row) {
    return this.shown.get(row) ?? this.words[row];
  }

  // The word's row, or undefined.
  find(word) {
    const cases = this.isFolded ? [word, this.lower(word)] : [word];
    const forms = cases.flatMap((one) => [one, one.normalize("NFC"), one.normalize("NFD")]);
    return this.rows.get(forms.find((form) => this.rows.has(form)));
  }

  // The nearest of the first `among` rows, each as [row, cosine].
  nearest(row, count, among = this.words.length) {
    const cosine = (other) => this.dot(row, other) / this.lengths[row] / this.lengths[other];
    return best(among, count, (other) => (other === row ? -Infinity : cosine(other)));
  }

  // The rows of words that are a typing slip or two away, the commonest first among equals.
  closeSpellings(word, count) {
    const sought = this.lower(word), most = sought.length < 5 ? 1 : 2;
    const closeness = (row) => {
      const other = this.words[row];
      const slips = Math.abs(other.length - sought.length) > most ? Infinity : edits(sought, this.lower(other));
      return slips > most ? -Infinity : -slips;
    };
    return best(this.words.length, count, closeness).map(([row]) => row);
  }
}

// The `count` numbers below `end` that score highest, each as [number, score].
function best(end, count, scoreOf) {
  const found = [];
  for (let number = 0; number < end; number++) {
    const score = scoreOf(number);
    if (score > (found[count - 1]?.[1] ?? -Infinity)) {
      found.splice(found.findLastIndex(([, other]) => other >= score) + 1, 0, [number, score]);
      found.splice(count);
    }
  }
  return found;
}

// How many letters must be added, dropped, replaced or swapped to turn one word into the other.
function edits(first, second) {
  let older = [], last = [...Array(second.length + 1).keys()];
  for (let i = 1; i <= first.length; i++) {
    const next = [i];
    for (let j = 1; j <= second.length; j++) {
      const isSwap = i > 1 && j > 1 && first[i - 1] === second[j - 2] && first[i - 2] === second[j - 1];
      const kept = last[j - 1] + (first[i - 1] !== second[j - 1]);
      next[j] = Math.min(last[j] + 1, next[j - 1] + 1, kept, isSwap ? older[j - 2] + 1 : Infinity);
    }
    [older, last] = [last, next];
  }
  return last[second.length];
}
