//! Deduction, as in STeP: the user gives the idea of a proof, and solvers check its conditions.
