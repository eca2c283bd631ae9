// Solves the puzzle of `evaluation/crowd/puzzles.py` while the visitor reads the consent.
// It has its own SHA-256 (FIPS 180-4), for one block: the browser's is missing on plain http.
(() => {
  const TRIES_AT_ONCE = 10_000; // some milliseconds, after which the page gets its turn

  const primes = [];
  for (let n = 2; primes.length < 64; n++) if (primes.every((prime) => n % prime)) primes.push(n);
  const fraction = (root) => (root % 1) * 2 ** 32;
  const ROUNDS = Int32Array.from(primes, (prime) => fraction(Math.cbrt(prime)));
  const START = Int32Array.from(primes.slice(0, 8), (prime) => fraction(Math.sqrt(prime)));

  const turn = (word, bits) => (word >>> bits) | (word << (32 - bits));

  // The first word of the hash of the block in words[0..15].
  function firstWord(words) {
    for (let i = 16; i < 64; i++) {
      const x = words[i - 15], y = words[i - 2];
      const mixed = (turn(x, 7) ^ turn(x, 18) ^ (x >>> 3)) + (turn(y, 17) ^ turn(y, 19) ^ (y >>> 10));
      words[i] = words[i - 16] + words[i - 7] + mixed;
    }
    let a = START[0], b = START[1], c = START[2], d = START[3];
    let e = START[4], f = START[5], g = START[6], h = START[7];
    for (let i = 0; i < 64; i++) {
      const first = (h + (turn(e, 6) ^ turn(e, 11) ^ turn(e, 25)) + ((e & f) ^ (~e & g)) + ROUNDS[i] + words[i]) | 0;
      const second = ((turn(a, 2) ^ turn(a, 13) ^ turn(a, 22)) + ((a & b) ^ (a & c) ^ (b & c))) | 0;
      h = g; g = f; f = e; e = (d + first) | 0;
      d = c; c = b; b = a; a = (first + second) | 0;
    }
    return (a + START[0]) >>> 0;
  }

  // Yielding by message, since timers crawl in a tab that is out of sight.
  const giveWay = () =>
    new Promise((resolve) => {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = resolve;
      port2.postMessage(null);
    });

  function search(words, from, below) {
    const found = [];
    for (let number = from; number < from + TRIES_AT_ONCE; number++) {
      words[4] = number;
      if (firstWord(words) < below) found.push(number);
    }
    return found;
  }

  async function solve({ puzzle, tries, parts }) {
    // The seed, the number, the mark that ends a message, and its length in bits.
    const words = new Int32Array(64);
    words.set(puzzle.split(":")[0].match(/.{8}/g).map((digits) => parseInt(digits, 16)));
    words[5] = 1 << 31;
    words[15] = 160;
    const found = [];
    for (let from = 0; found.length < parts; from += TRIES_AT_ONCE) {
      await giveWay();
      found.push(...search(words, from, (2 ** 32 * parts) / tries));
    }
    return [puzzle, ...found.slice(0, parts)].join();
  }

  const proof = document.querySelector("[name=proof]");
  let isAwaited = false;

  function sendWhenSolved() {
    isAwaited = true;
    document.getElementById("solving").hidden = false;
    document.getElementById("unsolved")?.remove();
  }

  proof.value = ""; // or Back would bring a spent one
  proof.form.addEventListener("submit", (event) => {
    if (proof.value) return;
    event.preventDefault();
    sendWhenSolved();
  });
  if ("atOnce" in proof.form.dataset) sendWhenSolved();
  solve(proof.dataset).then((solution) => {
    proof.value = solution;
    if (isAwaited) proof.form.requestSubmit();
  });
})();
