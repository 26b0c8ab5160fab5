/** The way of working that one student's log on one item is most like. */
export interface StrategyEstimate {
  /** Its number among the item's strategies, which retraining with an anchor keeps. */
  id: number;
  label: string;
  probability: number;
}
