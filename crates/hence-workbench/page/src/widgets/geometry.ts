// Lines between boxes, for diagrams and automata.

export interface Point {
  x: number;
  y: number;
}
export interface Box extends Point {
  width: number;
  height: number;
}

export function centre({ x, y, width, height }: Box): Point {
  return { x: x + width / 2, y: y + height / 2 };
}

/** Where the line from the centre of `box` to `point` leaves it. */
export function border(box: Box, point: Point): Point {
  const { x, y } = centre(box);
  const [dx, dy] = [point.x - x, point.y - y];
  const scale = 1 / Math.max(Math.abs(dx) / (box.width / 2), Math.abs(dy) / (box.height / 2), 1e-6);
  return { x: x + dx * scale, y: y + dy * scale };
}

/** From the first point to the last, with the corners between them rounded. */
export function curve(points: Point[]): string {
  return points
    .map(({ x, y }, at) => {
      const next = points[at + 1];
      if (at === 0) return `M${x},${y}`;
      if (!next) return `L${x},${y}`;
      return at + 2 === points.length
        ? `Q${x},${y} ${next.x},${next.y}`
        : `Q${x},${y} ${(x + next.x) / 2},${(y + next.y) / 2}`;
    })
    .slice(0, Math.max(2, points.length - 1))
    .join(" ");
}

/** The corners of a loop on the right of `box`. Later ones reach further. */
export function loop(box: Box, number: number): Point[] {
  const [x, y, reach] = [box.x + box.width, centre(box).y, 30 + 14 * number];
  return [
    { x, y: y - 7 },
    { x: x + reach, y: y - 20 },
    { x: x + reach, y: y + 20 },
    { x, y: y + 7 },
  ];
}

export function clipped(text: string, most: number): string {
  return text.length > most ? `${text.slice(0, Math.max(0, most - 1))}…` : text;
}
