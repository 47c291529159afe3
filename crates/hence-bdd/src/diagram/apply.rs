//! The recursive operations. No garbage is collected while one runs.

use super::store::{Break, Edge, FALSE, Store, TRUE, index};

// These go in the top bits of the last word of a key. None is 0, which marks an empty entry.
const AND: u32 = 1 << 29;
const ITE: u32 = 2 << 29;
const AND_EXISTS: u32 = 3 << 29;
const RESTRICT: u32 = 4 << 29;
const RENAME: u32 = 5 << 29;

impl Store {
    #[inline(always)]
    fn top(&self, f: Edge, g: Edge) -> u32 {
        let (x, y) = (self.var(f), self.var(g));
        if self.levels[x as usize] < self.levels[y as usize] { x } else { y }
    }

    /// What is left of a conjunction of variables from the level of `var` down.
    #[inline(always)]
    fn cube_from(&self, mut cube: Edge, var: u32) -> Edge {
        let level = self.levels[var as usize];
        while self.level(cube) < level {
            cube = self.nodes[index(cube)].high;
        }
        cube
    }

    #[inline(always)]
    pub fn and(&mut self, f: Edge, g: Edge) -> Result<Edge, Break> {
        let (f, g) = (f.min(g), f.max(g));
        if f == TRUE || f == g {
            Ok(g)
        } else if f == FALSE || f == g ^ 1 {
            Ok(FALSE)
        } else {
            self.and_of_nodes(f, g)
        }
    }

    fn and_of_nodes(&mut self, f: Edge, g: Edge) -> Result<Edge, Break> {
        let key = [f, g, AND];
        if let Some(result) = self.cached(key) {
            return Ok(result);
        }
        let var = self.top(f, g);
        let ((f0, f1), (g0, g1)) = (self.cofactors(f, var), self.cofactors(g, var));
        let (low, high) = (self.and(f0, g0)?, self.and(f1, g1)?);
        let result = self.make(var, low, high);
        self.remember(key, result)
    }

    #[inline(always)]
    fn or(&mut self, f: Edge, g: Edge) -> Result<Edge, Break> {
        Ok(self.and(f ^ 1, g ^ 1)? ^ 1)
    }

    pub fn ite(&mut self, f: Edge, g: Edge, h: Edge) -> Result<Edge, Break> {
        let (f, g, h) = if f & 1 == 1 { (f ^ 1, h, g) } else { (f, g, h) };
        if f == TRUE || g == h {
            return Ok(g);
        }
        let sign = g & 1;
        let (g, h) = (g ^ sign, h ^ sign);
        if g == TRUE || g == f {
            return Ok(self.or(f, h)? ^ sign);
        } else if h == FALSE || h == f {
            return Ok(self.and(f, g)? ^ sign);
        } else if h == TRUE || h == f ^ 1 {
            return Ok(self.or(f ^ 1, g)? ^ sign);
        }
        let key = [f, g, h | ITE];
        if let Some(result) = self.cached(key) {
            return Ok(result ^ sign);
        }
        let var = self.top(f, if self.level(g) < self.level(h) { g } else { h });
        let (f0, f1) = self.cofactors(f, var);
        let ((g0, g1), (h0, h1)) = (self.cofactors(g, var), self.cofactors(h, var));
        let (low, high) = (self.ite(f0, g0, h0)?, self.ite(f1, g1, h1)?);
        let result = self.make(var, low, high);
        Ok(self.remember(key, result)? ^ sign)
    }

    /// The relational product: `f` and `g` for some values of the variables of `cube`.
    #[inline(always)]
    pub fn and_exists(&mut self, f: Edge, g: Edge, cube: Edge) -> Result<Edge, Break> {
        let (f, g) = (f.min(g), f.max(g));
        if f == FALSE || g == FALSE || f == g ^ 1 {
            Ok(FALSE)
        } else if g == TRUE {
            Ok(TRUE)
        } else {
            self.and_exists_of_nodes(if f == g { TRUE } else { f }, g, cube)
        }
    }

    fn and_exists_of_nodes(&mut self, f: Edge, g: Edge, cube: Edge) -> Result<Edge, Break> {
        let var = self.top(f, g);
        let cube = self.cube_from(cube, var);
        if cube == TRUE {
            return self.and(f, g);
        }
        let key = [f, g, cube | AND_EXISTS];
        if let Some(result) = self.cached(key) {
            return Ok(result);
        }
        let ((f0, f1), (g0, g1)) = (self.cofactors(f, var), self.cofactors(g, var));
        let low = self.and_exists(f0, g0, cube)?;
        let result = if self.var(cube) != var {
            let high = self.and_exists(f1, g1, cube)?;
            self.make(var, low, high)
        } else if low == TRUE || low == f1 || low == g1 {
            low
        } else {
            let high = self.and_exists(f1, g1, cube)?;
            self.or(low, high)?
        };
        self.remember(key, result)
    }

    /// Coudert and Madre's: equal to `f` where `care` is true, and usually smaller.
    pub fn restrict(&mut self, f: Edge, care: Edge) -> Result<Edge, Break> {
        if care <= FALSE || f <= FALSE {
            return Ok(f);
        } else if index(f) == index(care) {
            return Ok(f ^ care);
        }
        let (f, sign) = (f & !1, f & 1);
        let key = [f, care, RESTRICT];
        if let Some(result) = self.cached(key) {
            return Ok(result ^ sign);
        }
        let var = self.top(f, care);
        let ((f0, f1), (care0, care1)) = (self.cofactors(f, var), self.cofactors(care, var));
        let result = if f0 == f1 {
            let either = self.or(care0, care1)?;
            self.restrict(f, either)?
        } else if care0 == FALSE {
            self.restrict(f1, care1)?
        } else if care1 == FALSE {
            self.restrict(f0, care0)?
        } else {
            let (low, high) = (self.restrict(f0, care0)?, self.restrict(f1, care1)?);
            self.make(var, low, high)
        };
        Ok(self.remember(key, result)? ^ sign)
    }

    /// Puts its twin for each variable of `cube`. `f` must not depend on those twins.
    pub fn rename(&mut self, f: Edge, cube: Edge) -> Result<Edge, Break> {
        if f <= FALSE {
            return Ok(f);
        }
        let (f, sign, var) = (f & !1, f & 1, self.var(f));
        let cube = self.cube_from(cube, var);
        if cube == TRUE {
            return Ok(f ^ sign);
        }
        let key = [f, cube, RENAME];
        if let Some(result) = self.cached(key) {
            return Ok(result ^ sign);
        }
        let (f0, f1) = self.cofactors(f, var);
        let (low, high) = (self.rename(f0, cube)?, self.rename(f1, cube)?);
        let var = var ^ u32::from(self.var(cube) == var);
        assert!(self.levels[var as usize] < self.level(low).min(self.level(high)));
        let result = self.make(var, low, high);
        Ok(self.remember(key, result)? ^ sign)
    }
}
