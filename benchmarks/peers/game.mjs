// The trivial game both peers play: 4 seats take turns marking one of 256 cells.
// As JSON the state is about 600 bytes.
export const SEATS = 4;
export const CELLS = 256;

export const initialState = () => ({
  cells: Array(CELLS).fill(0),
  scores: Array(SEATS).fill(0),
  moveCount: 0,
  lastCell: 0,
  phase: "playing",
});

/** Applies a move to a plain object or a Colyseus schema. Returns false if it is illegal. */
export function applyMove(state, seat, cell) {
  if (seat !== state.moveCount % SEATS) return false;
  if (!Number.isInteger(cell) || cell < 0 || cell >= CELLS) return false;
  state.cells[cell] = (state.cells[cell] + 1) % 10;
  state.scores[seat] += 1;
  state.lastCell = cell;
  state.moveCount += 1;
  return true;
}
