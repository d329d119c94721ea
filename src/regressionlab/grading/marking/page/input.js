// Joins the keyboard, the mouse and the fields to the actions.

const KEYS = {
  f: actions.full,
  0: actions.zero,
  x: actions.clear,
  y: actions.take,
  k: actions.keep,
  enter: actions.advance,
  arrowleft: actions.back,
  arrowright: actions.forward,
  q: ({ shiftKey }) => actions.question(shiftKey ? -1 : 1),
  u: ({ shiftKey }) => (shiftKey ? actions.redo() : actions.undo()),
  r: () => say("Which comment? Press its number."),
  s: actions.score,
  c: actions.comment,
  n: actions.names,
  o: actions.others,
  g: actions.group,
  l: actions.list,
  e: actions.rubric,
  d: actions.download,
  z: actions.zoom,
  t: actions.turn,
  "?": actions.help,
};
let lastKey = "";

document.addEventListener("keydown", (event) => {
  const { target } = event;
  if (event.isComposing || !state.question) return;
  if (/^Arrow(Up|Down)$/.test(event.key) && moveInList(target, event.key === "ArrowDown"))
    return event.preventDefault();
  if (event.defaultPrevented || target.closest("dialog, textarea, select, #score")) return;
  // Some keyboards need Shift for a digit.
  const digit = /^Digit\d$/.test(event.code) && !event.shiftKey && event.code.at(-1);
  const isUndo = (event.ctrlKey || event.metaKey) && event.key.toLowerCase() === "z";
  const key = isUndo ? "u" : digit || event.key.toLowerCase();
  if (key === "shift" || (!isUndo && (event.ctrlKey || event.metaKey || event.altKey))) return;
  if (key === "enter" && target.matches("button, a, summary")) return;
  const previous = lastKey;
  lastKey = key;
  if (!KEYS[key] && !/^\d$/.test(key)) return;
  event.preventDefault();
  if (event.repeat && !key.startsWith("arrow")) return; // a key held down must not mark a class
  if (previous === "r" && /^\d$/.test(key)) {
    say("");
    reuse(commentBank(state.question)[key - 1]);
  } else KEYS[key] ? KEYS[key](event) : tick(key - 1);
});

function moveInList(target, isDown) {
  const list = { comment: $("comments"), search: $("found") }[target.id];
  const isAtEnd =
    target.id === "search" || !target.value?.slice(target.selectionStart).includes("\n");
  const beside = isDown
    ? target.nextSibling
    : (target.previousSibling ?? $(target.closest("#found") ? "search" : "comment"));
  const next = list
    ? isDown && isAtEnd && list.querySelector("button")
    : target.closest("#comments, #found") && beside;
  if (next) next.focus();
  return next;
}

// The second click of a double click would land on an answer that the marker has not yet seen.
document.addEventListener(
  "click",
  (event) => {
    const movesOn = "[data-action=full], [data-action=zero], [data-action=advance], .offer button";
    if (event.detail > 1 && event.target.closest(movesOn)) event.stopPropagation();
  },
  { capture: true },
);

// After a click, Enter should move on, and not press the same button again.
document.addEventListener("click", (event) => {
  const pressed = event.target.closest("button, .item, summary");
  if (
    event.detail &&
    pressed &&
    !pressed.closest("dialog") &&
    !document.querySelector("dialog[open]")
  ) {
    setTimeout(
      () =>
        document.activeElement.closest("dialog, textarea, #score") ??
        $("work").focus({ preventScroll: true }),
    );
  }
  if (event.target.matches("#answer img")) actions.zoom();
  if (state.question) actions[pressed?.dataset.action]?.();
});

$("question").onchange = ({ target }) => goToQuestion(state.questions[target.selectedIndex]);

let typing = null;
$("comment").onfocus = () => {
  typing = {};
  state.hasTyped = false;
  drawComments();
};
$("comment").oninput = ({ target }) => {
  state.hasTyped = true;
  change({ comment: target.value.trim() }, typing);
};
$("comment").onblur = ({ relatedTarget }) => relatedTarget?.closest("#comments") ?? drawComments();

// A score that is not a number within the points is refused, and stays to be put right.
function readScore() {
  const [{ question }, mark, typed] = [state, currentCard()?.[0].mark, $("score").value.trim()];
  const [score, present] = [readNumber(typed), mark && scoreOf(question, mark)];
  if (!mark || typed === (present === null ? "" : number(present))) return true;
  if (!typed) return change(NO_SCORE);
  if (score >= 0 && score <= question.points)
    return change({ adjustment: score - worthOf(mark.items), start: "zero" });
  say(`“${typed}” was not taken. A score is a number from 0 to ${number(question.points)}.`);
  return false;
}

$("score").onblur = () => {
  if (!document.hasFocus()) return;
  readScore();
  drawMark();
};
$("score").onkeydown = (event) => {
  if (event.isComposing || !["Escape", "Enter"].includes(event.key)) return;
  event.preventDefault();
  if (event.key === "Enter" && !readScore()) return $("score").select();
  $("score").value = scoreText();
  $("work").focus({ preventScroll: true });
};
// Enter starts a line. If it left the box, the next sentence would be taken for commands.
$("comment").onkeydown = (event) => {
  const ends = event.key === "Escape" || (event.key === "Enter" && (event.ctrlKey || event.metaKey));
  if (event.isComposing || !ends) return;
  event.preventDefault();
  $("work").focus({ preventScroll: true });
};

function scoreText() {
  const score = scoreOf(state.question, currentCard()[0].mark);
  return score === null ? "" : number(score);
}
