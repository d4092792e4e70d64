//! The instruction sets, and the few vector operations that the kernels share.

use fearless_simd::prelude::*;
use fearless_simd::{u16x32, u32x16};

use crate::Result;
use crate::error::refuse;
use crate::score::Bins;

/// The cases in a block of rows, and in a chunk of columns.
pub const LANES: usize = 32;

/// An instruction set that this processor has. All give the same integers.
#[derive(Clone, Copy, Debug)]
pub struct SimdLevel(pub(super) Token);

/// Proof that the processor has the instructions. Each variant compiles every kernel once more, so there are few.
#[derive(Clone, Copy, Debug)]
pub enum Token {
    #[cfg(target_arch = "x86_64")]
    Avx512(fearless_simd::Avx512),
    #[cfg(target_arch = "x86_64")]
    Avx2(fearless_simd::Avx2),
    #[cfg(target_arch = "aarch64")]
    Neon(fearless_simd::Neon),
    Scalar(fearless_simd::Fallback),
}

/// Runs an expression that is generic over `$simd` with the instructions of a [`SimdLevel`].
macro_rules! dispatch {
    ($level:expr, $simd:ident => $work:expr) => {{
        use fearless_simd::Simd as _;
        use $crate::score::cpu::simd::Token;
        match $level.0 {
            #[cfg(target_arch = "x86_64")]
            Token::Avx512($simd) => $simd.vectorize(
                #[inline(always)]
                || $work,
            ),
            #[cfg(target_arch = "x86_64")]
            Token::Avx2($simd) => $simd.vectorize(
                #[inline(always)]
                || $work,
            ),
            #[cfg(target_arch = "aarch64")]
            Token::Neon($simd) => $simd.vectorize(
                #[inline(always)]
                || $work,
            ),
            Token::Scalar($simd) => $simd.vectorize(
                #[inline(always)]
                || $work,
            ),
        }
    }};
}
pub(super) use dispatch;

impl SimdLevel {
    /// The variable that names a level to use in place of the best.
    pub const VARIABLE: &str = "CASEBOUND_SIMD";

    /// Every level of this processor, from the best to plain scalar code.
    pub fn available() -> Vec<SimdLevel> {
        let tokens = [
            #[cfg(target_arch = "x86_64")]
            fearless_simd::Level::new().as_avx512().map(Token::Avx512),
            #[cfg(target_arch = "x86_64")]
            fearless_simd::Level::new().as_avx2().map(Token::Avx2),
            #[cfg(target_arch = "aarch64")]
            fearless_simd::Level::new().as_neon().map(Token::Neon),
            Some(Token::Scalar(fearless_simd::Fallback::new())),
        ];
        tokens.into_iter().flatten().map(SimdLevel).collect()
    }

    /// The level that [`SimdLevel::VARIABLE`] names, or else the best.
    pub fn chosen() -> Result<SimdLevel> {
        let levels = SimdLevel::available();
        let Ok(asked) = std::env::var(Self::VARIABLE) else { return Ok(levels[0]) };
        let plain = |name: &str| name.to_lowercase().replace(['-', '.', '_'], "");
        match levels.iter().find(|level| plain(level.name()) == plain(&asked)) {
            Some(&level) => Ok(level),
            None => {
                let names: Vec<&str> = levels.iter().map(SimdLevel::name).collect();
                refuse!("{} is '{asked}', but this processor has {}", Self::VARIABLE, names.join(", "))
            }
        }
    }

    /// [`SimdLevel::chosen`], for a caller whose plan has already told the user of a level that does not exist.
    pub fn chosen_or_best() -> SimdLevel {
        SimdLevel::chosen().unwrap_or_else(|_| SimdLevel::available()[0])
    }

    /// Its usual name.
    pub fn name(&self) -> &'static str {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Token::Avx512(_) => "AVX-512",
            #[cfg(target_arch = "x86_64")]
            Token::Avx2(_) => "AVX2",
            #[cfg(target_arch = "aarch64")]
            Token::Neon(_) => "NEON",
            Token::Scalar(_) => "scalar",
        }
    }
}

/// Whether one register holds a whole block.
#[inline(always)]
pub fn has_full_registers<S: Simd>() -> bool {
    S::u16s::LEN == LANES
}

/// A vector of the words of one precision.
pub trait Words<S: Simd>: SimdInt<S> {
    /// The same bits as a vector of 32-bit words.
    fn from_wide(wide: u32x16<S>) -> Self;

    fn element(word: u32) -> Self::Element;

    fn word(element: Self::Element) -> u32;

    /// The high word of each product.
    fn mul_high(self, simd: S, other: Self) -> Self;

    #[inline(always)]
    fn all(simd: S, word: u32) -> Self {
        Self::splat(simd, Self::element(word))
    }
}

impl<S: Simd> Words<S> for u16x32<S> {
    #[inline(always)]
    fn from_wide(wide: u32x16<S>) -> Self {
        wide.bitcast()
    }

    #[inline(always)]
    fn element(word: u32) -> u16 {
        word as u16
    }

    #[inline(always)]
    fn word(element: u16) -> u32 {
        element.into()
    }

    #[inline(always)]
    fn mul_high(self, simd: S, other: Self) -> Self {
        #[cfg(target_arch = "x86_64")]
        {
            use std::arch::x86_64::{__m256i, __m512i, _mm256_mulhi_epu16, _mm512_mulhi_epu16};
            fearless_simd::kernel!(
                #[inline(always)]
                fn avx512(token: Avx512, a: __m512i, b: __m512i) -> __m512i {
                    _mm512_mulhi_epu16(a, b)
                }
            );
            fearless_simd::kernel!(
                #[inline(always)]
                fn avx2(token: Avx2, a: [__m256i; 2], b: [__m256i; 2]) -> [__m256i; 2] {
                    [_mm256_mulhi_epu16(a[0], b[0]), _mm256_mulhi_epu16(a[1], b[1])]
                }
            );
            let (a, b) = (self.to_array(), other.to_array());
            if let Some(token) = simd.level().as_avx512() {
                return Self::load_array(simd, bytemuck::cast(avx512(token, bytemuck::cast(a), bytemuck::cast(b))));
            }
            if let Some(token) = simd.level().as_avx2() {
                return Self::load_array(simd, bytemuck::cast(avx2(token, bytemuck::cast(a), bytemuck::cast(b))));
            }
        }
        let _ = simd;
        let (low, high) = self.widening_mul(other);
        (low >> 16).relaxed_narrow(high >> 16)
    }
}

impl<S: Simd> Words<S> for u32x16<S> {
    #[inline(always)]
    fn from_wide(wide: u32x16<S>) -> Self {
        wide
    }

    #[inline(always)]
    fn element(word: u32) -> u32 {
        word
    }

    #[inline(always)]
    fn word(element: u32) -> u32 {
        element
    }

    #[inline(always)]
    fn mul_high(self, _: S, other: Self) -> Self {
        let [even, odd] = even_and_odd_products(self, other);
        ((even >> 32) | (odd & (u64::MAX << 32))).bitcast()
    }
}

/// The full products of the even lanes and of the odd lanes.
#[inline(always)]
pub fn even_and_odd_products<S: Simd>(a: u32x16<S>, b: u32x16<S>) -> [fearless_simd::u64x8<S>; 2] {
    let (a, b): (fearless_simd::u64x8<S>, fearless_simd::u64x8<S>) = (a.bitcast(), b.bitcast());
    let low = u64::from(u32::MAX);
    [(a & low) * (b & low), (a >> 32) * (b >> 32)]
}

/// A 32-bit word for each lane of a block.
pub type Halves<S> = [u32x16<S>; 2];

#[inline(always)]
pub fn load_halves<S: Simd>(simd: S, words: &[u32; LANES]) -> Halves<S> {
    [u32x16::from_slice(simd, &words[..16]), u32x16::from_slice(simd, &words[16..])]
}

#[inline(always)]
pub fn store_halves<S: Simd>(halves: Halves<S>) -> [u32; LANES] {
    bytemuck::cast([halves[0].to_array(), halves[1].to_array()])
}

/// A bit for each lane that holds `word`.
#[inline(always)]
pub fn lanes_equal<S: Simd>(halves: Halves<S>, word: u32) -> u32 {
    (halves[0].simd_eq(word).to_bitmask() | halves[1].simd_eq(word).to_bitmask() << 16) as u32
}

/// `table[index % 32]` for each lane. Only for levels with full registers.
#[inline(always)]
pub fn shuffle_words<S: Simd>(simd: S, table: u16x32<S>, indices: u16x32<S>) -> u16x32<S> {
    #[cfg(target_arch = "x86_64")]
    if let Some(token) = simd.level().as_avx512() {
        use std::arch::x86_64::{__m512i, _mm512_permutexvar_epi16};
        fearless_simd::kernel!(
            #[inline(always)]
            fn avx512(token: Avx512, table: __m512i, indices: __m512i) -> __m512i {
                _mm512_permutexvar_epi16(indices, table)
            }
        );
        let found = avx512(token, bytemuck::cast(table.to_array()), bytemuck::cast(indices.to_array()));
        return u16x32::load_array(simd, bytemuck::cast(found));
    }
    u16x32::from_fn(simd, |lane| table[indices[lane] as usize % LANES])
}

/// The bin of each similarity.
#[inline(always)]
pub fn bin_of<S: Simd>(simd: S, similarities: u16x32<S>, bins: &Bins) -> u16x32<S> {
    let count = bins.count() as u16;
    if bins.are_equal() {
        return similarities.mul_high(simd, u16x32::splat(simd, 2 * count)).min(count - 1);
    }
    let mut bin = u16x32::splat(simd, 0);
    for &floor in &bins.floors()[1..bins.count()] {
        bin = similarities.simd_ge(floor as u16).select(bin + 1, bin);
    }
    bin
}

/// The radius of each bin, in pages of what one shuffle reaches, with the low and the high 16 bits apart.
pub struct RadiusPages<S: Simd>(Vec<[u16x32<S>; 2]>);

impl<S: Simd> RadiusPages<S> {
    const PAGE: usize = if S::u16s::LEN == LANES { LANES } else { 8 };

    #[inline(always)]
    pub fn new(simd: S, radii: &[Option<u32>]) -> Self {
        let mut pages = Vec::new();
        for page in radii.chunks(Self::PAGE) {
            let whole: [u32; LANES] =
                std::array::from_fn(|lane| page.get(lane % Self::PAGE).copied().flatten().unwrap_or(0));
            let [first, second] = load_halves(simd, &whole);
            pages.push([first.narrow(second), (first >> 16).narrow(second >> 16)]);
        }
        RadiusPages(pages)
    }

    #[inline(always)]
    pub fn look_up(&self, simd: S, bins: u16x32<S>) -> Halves<S> {
        let (mut low, mut high) = (Self::shuffle(simd, self.0[0][0], bins), Self::shuffle(simd, self.0[0][1], bins));
        for (before, page) in self.0[1..].iter().enumerate() {
            let reached = bins.cast_signed().simd_gt(((before + 1) * Self::PAGE - 1) as i16);
            low = reached.select(Self::shuffle(simd, page[0], bins), low);
            high = reached.select(Self::shuffle(simd, page[1], bins), high);
        }
        let (first, second) = low.interleave(high);
        [first.bitcast(), second.bitcast()]
    }

    #[inline(always)]
    fn shuffle(simd: S, page: u16x32<S>, bins: u16x32<S>) -> u16x32<S> {
        if has_full_registers::<S>() {
            shuffle_words(simd, page, bins)
        } else {
            page.swizzle_dyn_within_blocks(((bins & 7) * 0x0202 + 0x0100).to_bytes())
        }
    }
}
