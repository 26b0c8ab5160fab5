/** Held-out figures, as `evaluate` reports them and a model card keeps them. In JSON, one that cannot be given is null. */

export interface CalibrationBin {
  predicted: number;
  observed: number;
  count: number;
}

export interface ClassFigures {
  /** For partial credit, the mean over the scores of one against the rest. */
  auc: number;
  /** On the likeliest score. */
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
  rmse: number;
  /** In SDs of the held-out students' ability. */
  rmseInSds: number;
  /** The share of 90% intervals that hold the true value. */
  coverage: number;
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
    /** On `theta`, r and RMSE are against IRT's estimate from all of the student's marks. */
    scale: "theta" | "outcome";
    /** Given against an outside measure only, since marks would otherwise predict themselves. */
    logsAndMarks?: AbilityFigures;
    marksAlone?: AbilityFigures;
  };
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
