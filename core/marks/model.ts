/** An item and the marks that it can be given, ascending from the lowest to its maximum. */
export interface MarkedItem {
  id: string;
  scoreValues: number[];
}

/** The manifest's record of the models fitted to marks. */
export interface MarksModel {
  items: MarkedItem[];
}
