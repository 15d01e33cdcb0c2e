//! Building composites, taking them apart, and products of vectors and matrices.

use crate::decorations::Marks;
use crate::error::{Result, ensure, invalid};
use crate::translator::{Scalars, Translator};
use crate::types::{Kind, Layout, Place, Ty};
use crate::words::Inst;
use smallvec::{SmallVec, smallvec};
use spirv::Op;
use std::ops::Range;
use texelc_ir::IntPredicate;

/// The longest chain of matrices that is taken apart again.
const MOST_FACTORS: usize = 6;

/// A matrix, or a vector as one column or one row.
#[derive(Clone)]
pub struct Matrix {
    pub scalars: Scalars,
    pub rows: usize,
    pub columns: usize,
}

/// The matrices whose product a value is.
pub type Factors = SmallVec<[Matrix; 1]>;

impl Matrix {
    pub fn at(&self, row: usize, column: usize) -> texelc_ir::Value {
        self.scalars[column * self.rows + row]
    }

    fn transposed(&self) -> Matrix {
        let row = |row| (0..self.columns).map(move |column| self.at(row, column));
        let scalars = (0..self.rows).flat_map(row).collect();
        Matrix { scalars, rows: self.columns, columns: self.rows }
    }
}

impl Translator<'_, '_> {
    pub fn construct(&mut self, ty: Ty, parts: &[u32]) -> Result<Scalars> {
        let (mut scalars, count) = (Scalars::new(), self.scalar_count(ty)?);
        for &part in parts {
            let part = self.pooled(part)?.1;
            self.pool[part].iter().for_each(|&scalar| scalars.push(scalar));
            ensure!(scalars.len() <= count, "a composite has too many parts");
        }
        Ok(scalars)
    }

    pub fn replicate(&mut self, ty: Ty, part: u32) -> Result<Scalars> {
        self.steps += self.scalar_count(ty)?;
        Ok(self.get(part)?.iter().copied().cycle().take(self.scalar_count(ty)?).collect())
    }

    /// The scalars that a path of indices leads to.
    #[inline(always)]
    fn part(&self, ty: Ty, path: &[u32]) -> Result<Range<usize>> {
        let mut place = Place::whole(ty, Marks::empty());
        for &index in path {
            place = match self.types.sequence(place.ty) {
                Some((_, count)) => {
                    ensure!(index < count, "index {index} is outside a composite of {count}");
                    let (first, stride) = self.types.element(Layout::Flat, place)?;
                    first.moved(i64::from(index) * i64::from(stride))
                }
                None => self.types.member(Layout::Flat, place, index.into())?,
            };
        }
        let start = place.offset as usize;
        Ok(start..start + self.types[place.ty].scalars as usize)
    }

    /// Gives the part's place in the pool.
    pub fn extract(&mut self, inst: Inst) -> Result<Range<usize>> {
        let (ty, whole) = self.pooled(inst.at(2)?)?;
        let part = self.part(ty, inst.from(3))?;
        Ok(whole.start + part.start..whole.start + part.end)
    }

    pub fn composite(&mut self, inst: Inst, ty: Ty) -> Result<Scalars> {
        match inst.op {
            Op::CompositeConstruct => self.construct(ty, inst.from(2)),
            Op::CompositeConstructReplicateEXT => self.replicate(ty, inst.at(2)?),
            Op::CompositeExtract => {
                self.extract(inst).map(|part| Scalars::from_slice(&self.pool[part]))
            }
            Op::CompositeInsert => {
                let (whole_type, mut whole) = self.typed(inst.at(3)?)?;
                let range = self.part(whole_type, inst.from(4))?;
                whole[range.clone()].copy_from_slice(&self.sized(inst.at(2)?, range.len())?);
                Ok(whole)
            }
            Op::VectorShuffle => {
                let (first, second) = (self.pooled(inst.at(2)?)?.1, self.pooled(inst.at(3)?)?.1);
                let undefined = self.b.undef(self.types[ty].element);
                let pick =
                    |&index: &u32| match first.clone().chain(second.clone()).nth(index as usize) {
                        Some(place) => Ok(self.pool[place]),
                        None if index == u32::MAX => Ok(undefined),
                        None => Err(invalid(format!("the vectors have no component {index}"))),
                    };
                inst.from(4).iter().map(pick).collect()
            }
            Op::VectorExtractDynamic => {
                let (vector, index) = (self.get(inst.at(2)?)?, self.word(inst.at(3)?)?);
                Ok(self.choose(index, &vector).into_iter().collect())
            }
            Op::VectorInsertDynamic => {
                let [_, _, vector, part, index] = inst.first()?;
                let (vector, part, index) =
                    (self.get(vector)?, self.scalar(part)?, self.word(index)?);
                let insert = |(number, old)| {
                    let is_chosen = self.compare(IntPredicate::Eq, index, number);
                    self.b.select(is_chosen, part, old)
                };
                Ok((0..).zip(vector).map(insert).collect())
            }
            Op::Transpose => Ok(self.matrix(inst.at(2)?)?.transposed().scalars),
            _ => self.get(inst.at(2)?),
        }
    }

    pub fn matrix(&mut self, id: u32) -> Result<Matrix> {
        let (ty, scalars) = self.typed(id)?;
        let columns = match self.types[ty].kind {
            Kind::Matrix(_, columns) => columns as usize,
            Kind::Vector(..) => 1,
            _ => return Err(invalid(format!("%{id} is no vector or matrix"))),
        };
        Ok(Matrix { rows: scalars.len() / columns, columns, scalars })
    }

    pub fn product(&mut self, inst: Inst) -> Result<Scalars> {
        let [_, id, first, b] = inst.first()?;
        let a = self.matrix(first)?;
        if let Op::VectorTimesScalar | Op::MatrixTimesScalar = inst.op {
            let factor = self.scalar(b)?;
            return Ok(a.scalars.iter().map(|&scalar| self.mul(scalar, factor)).collect());
        }
        let (mut left, mut right) = (self.factors_of(first, a), self.matrix(b)?);
        if let Op::VectorTimesMatrix | Op::Dot = inst.op {
            let row = left[0].transposed();
            let factors = self.factors_of(b, right);
            let product = factors.iter().try_fold(row, |row, next| self.multiply(&row, next));
            return Ok(product?.scalars);
        } else if inst.op == Op::MatrixTimesVector {
            let product = left.iter().try_rfold(right, |column, next| self.multiply(next, &column));
            return Ok(product?.scalars);
        } else if inst.op == Op::OuterProduct {
            right = right.transposed();
        }
        let whole = self.matrix(first)?;
        let product = self.multiply(&whole, &right)?;
        left.extend(self.factors_of(b, right));
        if inst.op == Op::MatrixTimesMatrix && !self.float.is_exact && left.len() <= MOST_FACTORS {
            self.products.insert(id, (self.b.block, left));
        } else {
            self.products.remove(&id);
        }
        Ok(product.scalars)
    }

    /// A vector goes through the factors of a product one by one, which takes a fraction of the
    /// work. A product from another block may have been moved out of a loop, and stays whole.
    fn factors_of(&self, id: u32, whole: Matrix) -> Factors {
        match self.products.get(&id) {
            Some((block, factors)) if *block == self.b.block && !self.float.is_exact => {
                factors.clone()
            }
            _ => smallvec![whole],
        }
    }

    fn multiply(&mut self, a: &Matrix, b: &Matrix) -> Result<Matrix> {
        ensure!(a.columns == b.rows, "the sizes of the factors do not match");
        let places = (0..b.columns).flat_map(|column| (0..a.rows).map(move |row| (row, column)));
        let entry = |(row, column)| self.dot((0..b.rows).map(|k| (a.at(row, k), b.at(k, column))));
        Ok(Matrix { scalars: places.map(entry).collect(), rows: a.rows, columns: b.columns })
    }
}
