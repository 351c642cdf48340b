// What every replay has: its data, and the controls that move through it.

const $ = (id) => document.getElementById(id);

const ARRAYS = { int8: Int8Array, int16: Int16Array, int32: Int32Array };

async function inflate(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")));
}

/** The replay's values, with each array as a flat typed one. */
async function unpack() {
  const { values, arrays } = JSON.parse($("data").textContent);
  const data = await (await inflate(values)).json();
  for (const [name, [type, packed]] of Object.entries(arrays)) {
    data[name] = new ARRAYS[type](await (await inflate(packed)).arrayBuffer());
  }
  return data;
}

/** An element. Strings among its children become text, never markup. */
function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Puts a line on a chart, and returns the function that moves it to a round. */
function addCursor(chart) {
  const { left, width, top, height, first, last, log } = JSON.parse(chart.dataset.ruler);
  const scale = log ? Math.log : (round) => round;
  const line = chart.appendChild(element("i", { className: "cursor" }));
  Object.assign(line.style, { top: `${100 * top}%`, height: `${100 * height}%` });
  return (round) => {
    const share = (scale(round) - scale(first)) / (scale(last) - scale(first));
    line.style.left = `${100 * (left + width * Math.max(share, 0))}%`;
  };
}

/** Calls `draw(frame, fraction)` whenever the time changes. */
class Player {
  #time; // in frames, with a fraction
  #request = null; // of the next animation frame, while playing

  constructor(rounds, draw, start) {
    this.rounds = rounds;
    this.draw = draw;
    this.last = rounds.length - 1;
    this.cursors = [...document.querySelectorAll("[data-ruler]")].map(addCursor);
    $("play").onclick = () => (this.#request === null ? this.play() : this.pause());
    $("scrub").oninput = () => this.seek($("scrub").valueAsNumber);
    this.seek(start);
    $("play").disabled = false;
  }

  seek(time = this.#time) {
    this.#time = Math.min(time, this.last);
    const frame = Math.floor(this.#time);
    const [round, rounds] = [frame, this.last].map((at) => this.rounds[at].toLocaleString("en"));
    $("scrub").value = frame;
    $("round").value = `Round ${round} of ${rounds}`;
    this.cursors.forEach((move) => move(this.rounds[frame]));
    this.draw(frame, this.#time - frame);
  }

  play() {
    if (this.#time === this.last) this.seek(0);
    let before = null;
    const tick = (now) => {
      // A tab that was hidden goes on from where it was.
      const seconds = Math.min((now - (before ?? now)) / 1000, 0.25);
      before = now;
      this.#request = requestAnimationFrame(tick);
      this.seek(this.#time + seconds * $("speed").value);
      if (this.#time === this.last) this.pause();
    };
    this.#request = requestAnimationFrame(tick);
    $("play").textContent = "Pause";
  }

  pause() {
    cancelAnimationFrame(this.#request);
    this.#request = null;
    $("play").textContent = "Play";
  }
}
