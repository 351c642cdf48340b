// Who takes what in each round, beside the card that Python wrote for the chosen robot.

const data = await unpack();
const minds = new Map(data.minds.map(({ robot, cards }) => [robot, cards]));
const picker = $("robot");

const takenBy = (robot, frame) => data.taken[frame * data.robots.length + robot];

function chipOf(name, robot) {
  if (!minds.has(robot)) return element("span", { className: "chip" }, name);
  const onclick = () => {
    picker.value = robot;
    picker.onchange();
  };
  return element("button", { className: "chip", type: "button", onclick }, name);
}

/** A row of the board. Returns the places for its note and its robots. */
function addRow(name) {
  const [note, team] = [element("small"), element("div", { className: "team" })];
  const title = element("div", {}, name, " ", note);
  $("board").append(element("div", { className: "option" }, title, team));
  return { note, team };
}

const chips = data.robots.map(chipOf);
const board = data.options.map(addRow);
const isAbsent = (robot, frame) => data.absent[frame]?.includes(robot);
const idle = data.taken.includes(-1) && addRow(element("em", {}, "idle"));
const away = data.absent.some(({ length }) => length) && addRow(element("em", {}, "not working"));

function drawBoard(frame) {
  chips.forEach((chip, robot) => {
    const option = takenBy(robot, frame);
    chip.classList.toggle("moved", option !== takenBy(robot, Math.max(frame - 1, 0)));
    chip.classList.toggle("picked", String(robot) === picker?.value);
    const { team } = isAbsent(robot, frame) ? away : (board[option] ?? idle);
    if (chip.parentNode !== team) team.append(chip);
  });
  data.notes[frame]?.forEach((text, option) => (board[option].note.textContent = text));
  $("caption").textContent = data.captions[frame];
}

function entryOf(entry) {
  if (entry.shades) {
    const most = Math.max(...entry.shades, 2 / entry.shades.length); // equal weights stand halfway
    const stem = (weight, model) => {
      const title = `model ${model + 1}: ${weight}`;
      return element("i", { title, style: `height: ${(100 * weight) / most}%` });
    };
    return element("span", { className: "weights" }, ...entry.shades.map(stem));
  }
  if (entry.text === undefined) return entry;
  return element("span", { className: "bar", style: `--share: ${100 * entry.bar}%` }, entry.text);
}

function tableOf({ caption, headings, rows, chosen }) {
  const rowOf = (entries, row) => {
    const cells = entries.map((entry) => element("td", {}, entryOf(entry)));
    return element("tr", { className: row === chosen ? "chosen" : "" }, ...cells);
  };
  const head = element("tr", {}, ...headings.map((heading) => element("th", {}, heading)));
  return element("table", {}, element("caption", {}, caption), head, ...rows.map(rowOf));
}

function drawMind(frame) {
  const { why, tables } = minds.get(Number(picker.value))[frame];
  $("mind").replaceChildren(element("p", { className: "why" }, why), ...tables.map(tableOf));
}

let drawn; // the frame and the robot on show

function draw(frame) {
  const wanted = `${frame} ${picker?.value}`;
  if (wanted === drawn) return;
  drawn = wanted;
  drawBoard(frame);
  if (picker) drawMind(frame);
}

// It opens on the last round, which is the plan.
const player = new Player(data.rounds, draw, data.rounds.length - 1);
if (picker) picker.onchange = () => player.seek();
