//! Entropies and the López de Mántaras distance, from sums of integers, so that equal partitions tie exactly.

/// n·log₂ n in fixed point, for every count that can occur.
#[derive(Debug)]
pub(super) struct Entropies(Vec<i64>);

impl Entropies {
    pub fn up_to(most: usize) -> Entropies {
        // A logarithm is the sum of those of its prime factors. Then log(ab) = log a + log b holds without rounding,
        // and all partitions that say nothing about the class are at distance 1 exactly.
        let mut logs = vec![0; most + 1];
        for prime in 2..=most {
            if logs[prime] == 0 {
                let log = (libm::log2(prime as f64) * f64::from(1 << 30)) as i64;
                let powers = std::iter::successors(Some(prime), |power| power.checked_mul(prime));
                for power in powers.take_while(|&power| power <= most) {
                    logs[power..].iter_mut().step_by(power).for_each(|multiple| *multiple += log);
                }
            }
        }
        Entropies(logs.iter().zip(0..).map(|(log, count)| log * count).collect())
    }

    #[inline]
    pub fn weight(&self, count: u32) -> i64 {
        self.0[count as usize]
    }

    /// The weight of a block that is split in two.
    #[inline]
    pub fn split_weight(&self, part: u32, whole: u32) -> i64 {
        self.weight(part) + self.weight(whole - part)
    }

    /// The size of a partition with these blocks, and the sum of their weights.
    #[inline]
    pub fn blocks(&self, sizes: impl IntoIterator<Item = u32>) -> (u32, i64) {
        sizes.into_iter().fold((0, 0), |(total, weight), size| (total + size, weight + self.weight(size)))
    }

    /// The entropy of a partition with these blocks, in fixed-point bits.
    #[inline]
    pub fn entropy(&self, sizes: impl IntoIterator<Item = u32>) -> i64 {
        let (total, weight) = self.blocks(sizes);
        (self.weight(total) - weight) / i64::from(total)
    }

    /// 2 − (H(P) + H(C)) / H(P,C), from the weights of the blocks of P, of C and of their intersections.
    #[inline]
    pub fn distance(&self, cases: u32, partition: i64, classes: i64, joint: i64) -> f64 {
        let whole = self.weight(cases);
        if whole == joint { 1.0 } else { 2.0 - (2 * whole - partition - classes) as f64 / (whole - joint) as f64 }
    }
}

/// A division of some cases in two, which one can move cases across at constant cost.
pub(super) struct Division<'a> {
    entropies: &'a Entropies,
    /// The cases of each class, and how many of them are inside.
    classes: Vec<(u32, u32)>,
    pub cases: u32,
    pub inside: u32,
    class_weight: i64,
    joint_weight: i64,
}

impl<'a> Division<'a> {
    /// With every case outside.
    pub fn new(entropies: &'a Entropies, class_sizes: &[u32]) -> Division<'a> {
        let (cases, class_weight) = entropies.blocks(class_sizes.iter().copied());
        let classes = class_sizes.iter().map(|&size| (size, 0)).collect();
        Division { entropies, classes, cases, inside: 0, class_weight, joint_weight: class_weight }
    }

    /// Moves one case of each given class inside (`by` 1) or back out (`by` −1).
    #[inline]
    pub fn shift(&mut self, classes: impl IntoIterator<Item = usize>, by: i32) {
        for class in classes {
            let (size, inside) = &mut self.classes[class];
            self.joint_weight -= self.entropies.split_weight(*inside, *size);
            *inside = inside.wrapping_add_signed(by);
            self.joint_weight += self.entropies.split_weight(*inside, *size);
            self.inside = self.inside.wrapping_add_signed(by);
        }
    }

    /// The distance from the classes, and the number of cases inside; `None` if one side is empty.
    #[inline]
    pub fn score(&self) -> Option<(f64, u32)> {
        self.score_of(self.inside, self.joint_weight)
    }

    /// The same for another division of these cases.
    #[inline]
    pub fn score_of(&self, inside: u32, joint_weight: i64) -> Option<(f64, u32)> {
        (0 < inside && inside < self.cases).then(|| {
            let partition = self.entropies.split_weight(inside, self.cases);
            (self.entropies.distance(self.cases, partition, self.class_weight, joint_weight), inside)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn score(class_sizes: &[u32], inside: &[usize]) -> Option<f64> {
        let entropies = Entropies::up_to(1000);
        let mut division = Division::new(&entropies, class_sizes);
        division.shift(inside.iter().enumerate().flat_map(|(class, &count)| vec![class; count]), 1);
        division.score().map(|(distance, _)| distance)
    }

    #[test]
    fn the_distance_is_exact_at_its_ends() {
        assert_eq!(score(&[7, 12], &[7, 0]), Some(0.0));
        assert_eq!(score(&[35, 140, 70], &[3, 12, 6]), Some(1.0));
        assert_eq!(score(&[7, 12], &[7, 12]), None);
    }

    #[test]
    fn the_distance_follows_its_definition() {
        let entropy = |sizes: &[f64]| sizes.iter().map(|size| -size / 14.0 * (size / 14.0).log2()).sum::<f64>();
        let expected = 2.0 - (entropy(&[7.0, 7.0]) + entropy(&[9.0, 5.0])) / entropy(&[6.0, 3.0, 1.0, 4.0]);
        assert!((score(&[9, 5], &[6, 1]).unwrap() - expected).abs() < 1e-8);
    }
}
