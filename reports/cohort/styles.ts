export const cohortStyles = `
.in-short { margin: 1.6rem 0 0; padding: 0; list-style: none; font-size: 1.05rem; }
.in-short li { display: grid; grid-template-columns: 6.6rem 1fr; margin: .45rem 0; }
.in-short a { font-weight: 600; text-decoration: none; }
#reading li { margin: .3rem 0; overflow-wrap: anywhere; }
#reading tbody th { white-space: nowrap; vertical-align: top; }
.roll { margin: .3rem 0; max-width: none; font-size: .88rem; }
.student { margin-top: 2.5rem; padding-top: .6rem; border-top: 2px solid var(--ink); }
.student h3 { margin: .6rem 0 0; font-size: 1.35rem; }
.student h4 { margin: 1.2rem 0 .3rem; font-size: .95rem; }
.student .figures { margin: 1rem 0; }
.student .figures strong { font-size: 1.4rem; }
.work-on { padding: .7rem 1rem; border-left: 4px solid #d9772f; background: #fdf4ec; }
.work-on h4, .work-on ul { margin: 0; }
.work-on ul { padding-left: 1.1rem; }
@media print {
  #students { margin: 0; }
  #students > :not(.student), .student.away { display: none; }
  .student { margin: 0; break-before: page; }
  #marks > .wk-legend { break-after: avoid; }
  .class-marks .wk-scroll, #results, #reading { break-inside: avoid; }
}
`;
