// Draws the picture of a result: the game, its standings, the graph and one seat's verdict.
import { brand } from "../brand";
import { money } from "../i18n/format";
import { t } from "../i18n/template";
import { tokenPath } from "../ui/token";
import { bandsOf } from "./bands";
import type { ReviewedGame } from "./fetch";
import { breakdownOf, verdictKey } from "./verdict";
import { describeShares } from "./verdict-card";

const [WIDTH, HEIGHT] = [1080, 1350];
const [MARGIN, PADDING] = [40, 36];
const [LEFT, RIGHT] = [MARGIN + PADDING, WIDTH - MARGIN - PADDING];
const ROW = 76;
const VERDICT_HEIGHT = 330;

export function drawPicture(game: ReviewedGame, gameName: string, seat: number): HTMLCanvasElement {
  const canvas = Object.assign(document.createElement("canvas"), { width: WIDTH, height: HEIGHT });
  const context = canvas.getContext("2d");
  if (!context) return canvas;
  const pen = new Pen(context);
  pen.box(0, 0, WIDTH, HEIGHT, 0, colour("backdrop"));
  pen.text(t("review.open"), MARGIN, 80, { size: 68, colour: colour("accent"), width: 520 });
  const credit = { size: 34, colour: "#fff", align: "right", width: 440 } as const;
  pen.text(gameName, WIDTH - MARGIN, 58, credit);
  pen.text(brand.name, WIDTH - MARGIN, 102, { ...credit, colour: colour("backdrop-pale") });
  const graphTop = drawStandings(pen, game, 150) + 24;
  const verdictTop = HEIGHT - MARGIN - VERDICT_HEIGHT;
  drawGraph(pen, game, seat, graphTop, verdictTop - 24 - graphTop);
  drawVerdict(pen, game, seat, verdictTop);
  return canvas;
}

/** Returns where it ends. */
function drawStandings(pen: Pen, { table }: ReviewedGame, top: number): number {
  const standings = table.view.result?.standings ?? [];
  const height = standings.length * ROW + 32;
  pen.paper(top, height);
  standings.forEach(({ seat, rank, worth }, index) => {
    const y = top + 16 + ROW * (index + 0.5);
    if (rank === 1) pen.box(LEFT - 20, y - ROW / 2, RIGHT - LEFT + 40, ROW, 20, "#ffeaa8");
    const isBot = table.occupants[seat - 1]?.kind.case === "bot";
    const sum = table.view.seats[seat - 1]?.bankrupt ? t("bankrupt") : money(worth);
    pen.text(t(`rank.${rank}`), LEFT, y, { size: 38 });
    pen.token(seat, LEFT + 120, y, 48);
    const name = table.occupantName(seat) + (isBot ? " (BOT)" : "");
    pen.text(name, LEFT + 160, y, { size: 40, width: 480 });
    pen.text(sum, RIGHT, y, { size: 38, align: "right", width: 270 });
  });
  return top + height;
}

function drawGraph(pen: Pen, { review }: ReviewedGame, lowest: number, top: number, all: number) {
  pen.paper(top, all);
  pen.text(t("review.graph"), LEFT, top + 46, { size: 34 });
  const [width, height] = [RIGHT - LEFT - 24, all - 88 - PADDING];
  const bands = bandsOf(review, lowest, width, height);
  const { context } = pen;
  context.save();
  context.translate(LEFT + 24, top + 88);
  for (const { seat, area } of bands) {
    context.fillStyle = colour("band", seat);
    context.fill(new Path2D(area));
  }
  Object.assign(context, { lineWidth: 5, lineJoin: "round" });
  for (const { seat, edge } of bands.slice(0, -1)) {
    context.strokeStyle = colour("seat", seat);
    context.stroke(new Path2D(edge));
  }
  for (const { seat, startY } of bands) pen.token(seat, 0, startY, 48);
  context.restore();
}

function drawVerdict(pen: Pen, { review, table }: ReviewedGame, seat: number, top: number): void {
  const reviewed = review.seats[seat - 1];
  if (!reviewed) return;
  const breakdown = breakdownOf(reviewed);
  pen.paper(top, VERDICT_HEIGHT);
  pen.token(seat, LEFT + 24, top + 56, 48);
  pen.text(table.occupantName(seat), LEFT + 64, top + 56, { size: 40, width: RIGHT - LEFT - 64 });
  const lines = pen.wrap(t(verdictKey(reviewed)), 44);
  lines.forEach((line, index) => {
    pen.text(line, LEFT, top + 168 + 56 * (index - (lines.length - 1) / 2), { size: 44 });
  });
  const muted = { size: 34, colour: colour("muted-text") };
  pen.text(describeShares(breakdown), LEFT, top + VERDICT_HEIGHT - 50, muted);
}

/** One of the page's colours, which an operator may have replaced. */
function colour(name: string, seat = 0): string {
  const probe = document.body.appendChild(document.createElement("i"));
  probe.className = `seat-${seat}`;
  const value = getComputedStyle(probe).getPropertyValue(`--${name}`);
  probe.remove();
  return value;
}

interface TextStyle {
  size: number;
  colour?: string;
  align?: CanvasTextAlign;
  /** A longer text is cut short. */
  width?: number;
}

class Pen {
  private readonly family = getComputedStyle(document.body).fontFamily;

  constructor(readonly context: CanvasRenderingContext2D) {}

  box(x: number, y: number, width: number, height: number, radius: number, fill: string): void {
    this.context.fillStyle = fill;
    this.context.beginPath();
    this.context.roundRect(x, y, width, height, radius);
    this.context.fill();
  }

  paper(top: number, height: number): void {
    this.box(MARGIN, top, WIDTH - 2 * MARGIN, height, 36, colour("paper"));
  }

  /** `y` is the middle of the line. */
  text(text: string, x: number, y: number, style: TextStyle): void {
    const { size, align = "left", width = RIGHT - LEFT } = style;
    const letters = [...text];
    let shown = text;
    while (this.measure(shown, size) > width && letters.pop()) shown = `${letters.join("")}…`;
    const fillStyle = style.colour ?? colour("ink");
    Object.assign(this.context, { fillStyle, textAlign: align, textBaseline: "middle" });
    this.context.fillText(shown, x, y);
  }

  /** Breaks a text between words, into lines that fit a sheet of paper. */
  wrap(text: string, size: number): string[] {
    const lines: string[] = [];
    for (const word of text.split(" ")) {
      const longer = `${lines.at(-1)} ${word}`;
      if (lines.length && this.measure(longer, size) <= RIGHT - LEFT) lines.splice(-1, 1, longer);
      else lines.push(word);
    }
    return lines;
  }

  token(seat: number, x: number, y: number, size: number): void {
    const { context } = this;
    const shape = new Path2D(tokenPath(seat));
    context.save();
    context.translate(x - size / 2, y - size / 2);
    context.scale(size / 24, size / 24);
    Object.assign(context, { fillStyle: colour("seat", seat), strokeStyle: "#fff", lineWidth: 3 });
    context.stroke(shape);
    context.fill(shape);
    this.text(String(seat), 12, seat === 2 ? 15.5 : 12.5, {
      size: 13,
      colour: "#fff",
      align: "center",
    });
    context.restore();
  }

  private measure(text: string, size: number): number {
    this.context.font = `800 ${size}px ${this.family}`;
    return this.context.measureText(text).width;
  }
}
