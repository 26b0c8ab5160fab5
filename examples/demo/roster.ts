/** The names and titles that a platform gives the dashboard in the browser. Workings' server sees only ids. */

export const CLASSMATES: string[] =
  "Alder Ash Aspen Beech Birch Cedar Elm Fir Hazel Holly Juniper Larch Laurel Linden Maple Oak Olive Rowan Spruce Willow"
    .split(" ")
    .map((tree) => `Sim ${tree}`);

export const classmateId = (index: number): string => `sim-${index + 1}`;

export const TITLES: Record<string, string> = {
  demo: "Practice test",
  Q1: "Fraction of an amount",
  Q2: "Ordering numbers",
  Q3: "Sale price",
  Q4: "Reverse percentage",
  Q5: "Linear equation",
  Q6: "Expanding brackets",
  Q7: "Sequences",
  Q8: "Angles in a triangle",
  Q9: "Area of a trapezium",
  Q10: "Pythagoras",
};

export function nameOf(student: string): string | undefined {
  if (student.startsWith("guest-")) return `Visitor ${student.slice(-4).toUpperCase()}`;
  return CLASSMATES.find((_, index) => classmateId(index) === student);
}
