/** Held-out figures, as `evaluate` reports them and a model card keeps them. In JSON, one that cannot be given is null. */

export interface CalibrationBin {
  predicted: number;
  observed: number;
  count: number;
}

export interface ClassFigures {
  /** For partial credit, the mean over the scores of one against the rest. For fine-grained marks, that of a pass. */
  auc: number;
  /** On the likeliest score, or for fine-grained marks on a pass. */
  kappa: number;
  logLoss: number;
  /** Of `pCorrect` or `pEfficient`. */
  calibrationError: number;
}

export interface PacingFigures extends ClassFigures {
  /** The NAEP competition's: max(0, 2(AUC − 0.5)) + max(0, kappa). */
  competitionScore: number;
}

export interface AbilityFigures {
  r: number;
  /** On theta it is itself estimated, and is not given where too few students leave it in doubt by over a quarter. */
  rmse: number;
  /** The standard error of `rmse`. Absent from the card of a version 1 bundle. */
  rmseSe?: number;
  /** In SDs of the held-out students' ability. */
  rmseInSds: number;
  /** The mean of estimate less truth. Absent from the card of a version 1 bundle. */
  bias?: number;
  /** The share of 90% intervals that hold the true value. */
  coverage: number;
}

/** Against a criterion that training never saw, through one straight line for all students. */
export interface CriterionFigures {
  r: number;
  rmseInSds: number;
  /** Above 0 where these students' estimates promise more than their criterion shows. */
  biasInSds: number;
}

/** The model beside its baselines, all reading logs and covariates and no marks. */
export interface Compared<Figures> {
  count: number;
  model: Figures;
  /** A ridge or logistic regression on the same features. */
  linear: Figures;
  /** The training rate or mean, whatever the log. */
  flat: Figures;
}

export interface LogFigures {
  /** Each figure is the mean over items, except calibration, which pools them. */
  allItems?: Compared<ClassFigures> & { calibration: CalibrationBin[] };
  items?: Record<string, Compared<ClassFigures>>;
  ability?: Compared<AbilityFigures> & {
    /** On `theta`, each estimate is from half of a student's items, and is judged by their marks on the other half. */
    scale: "theta" | "outcome";
    /** Absent where there are no marks, or the logs were cut at some minute. */
    logsAndMarks?: AbilityFigures;
    marksAlone?: AbilityFigures;
  };
  criterion?: { count: number; logsAndMarks: CriterionFigures; marksAlone: CriterionFigures };
  pacing?: Compared<PacingFigures> & { calibration: CalibrationBin[] };
}

export interface Breakdown {
  name: string;
  figures: Omit<LogFigures, "items">;
}

export interface HeldOutFigures extends LogFigures {
  byAbilityBand: Breakdown[];
  byGroup: Breakdown[];
}

export type ComparedAbility = NonNullable<LogFigures["ability"]>;

/** A row of a table that compares models. */
export interface NamedFigures<Figures> {
  name: string;
  figures: Figures;
}

export function besideBaselines<Figures>({ model, linear, flat }: Compared<Figures>): NamedFigures<Figures>[] {
  return [
    { name: "Workings", figures: model },
    { name: "linear baseline", figures: linear },
    { name: "flat baseline", figures: flat },
  ];
}

/** A version 1 card, which has no bias, did not halve the items. */
export const isJudgedByHalves = ({ scale, flat }: ComparedAbility): boolean =>
  scale === "theta" && flat.bias !== undefined;

const differ = (a: AbilityFigures, b: AbilityFigures): boolean => a.bias !== b.bias || !Object.is(a.rmse, b.rmse);

/** Each way of estimating ability, without those that only repeat another. */
export function abilityVariants(ability: ComparedAbility): NamedFigures<AbilityFigures>[] {
  const { model, linear, flat, logsAndMarks, marksAlone } = ability;
  if (!logsAndMarks || !marksAlone) return besideBaselines(ability);
  // With no logs or covariates, a model that is denied the marks is the flat baseline over again.
  const readsLogs = Math.abs(model.r) > 0 && differ(model, flat);
  return [
    differ(logsAndMarks, marksAlone) && { name: "Workings, with marks", figures: logsAndMarks },
    { name: "marks alone", figures: marksAlone },
    readsLogs && { name: "Workings, before any marks", figures: model },
    readsLogs && { name: "linear baseline, before any marks", figures: linear },
    { name: "flat baseline", figures: flat },
  ].filter((variant) => variant !== false);
}
