//! The instruction sets, and the few vector operations that the kernels share.

use fearless_simd::{Level, prelude::*, u8x64, u16x32, u32x16};

use crate::Result;
use crate::error::refuse;
use crate::score::Bins;

/// The cases in a block of rows, and in a chunk of columns.
pub const LANES: usize = 32;

/// An instruction set that this processor has. All give the same integers.
#[derive(Clone, Copy, Debug)]
pub struct SimdLevel {
    name: &'static str,
    pub(super) level: Level,
}

impl SimdLevel {
    /// The variable that names a level to use in place of the best.
    pub const VARIABLE: &str = "CASEBOUND_SIMD";

    /// Every level of this processor, from the best to plain scalar code.
    pub fn available() -> Vec<SimdLevel> {
        #[allow(unused_variables, reason = "other architectures have only the scalar level")]
        let best = Level::new();
        let levels = [
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            ("AVX-512", best.as_avx512().map(Level::Avx512)),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            ("AVX2", best.as_avx2().map(Level::Avx2)),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            ("SSE4.2", best.as_sse4_2().map(Level::Sse4_2)),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            ("SSE2", best.as_sse2().map(Level::Sse2)),
            #[cfg(target_arch = "aarch64")]
            ("NEON", best.as_neon().map(Level::Neon)),
            ("scalar", Some(Level::fallback())),
        ];
        levels.into_iter().filter_map(|(name, level)| Some(SimdLevel { name, level: level? })).collect()
    }

    /// The level that [`SimdLevel::VARIABLE`] names, or else the best.
    pub fn chosen() -> Result<SimdLevel> {
        let levels = SimdLevel::available();
        let Ok(asked) = std::env::var(Self::VARIABLE) else { return Ok(levels[0]) };
        let plain = |name: &str| name.to_lowercase().replace(['-', '.', '_'], "");
        match levels.iter().find(|level| plain(level.name) == plain(&asked)) {
            Some(&level) => Ok(level),
            None => {
                let names: Vec<&str> = levels.iter().map(|level| level.name).collect();
                refuse!("{} is '{asked}', but this processor has {}", Self::VARIABLE, names.join(", "))
            }
        }
    }

    /// Its usual name.
    pub fn name(&self) -> &'static str {
        self.name
    }
}

/// Whether one register holds a whole block.
#[inline(always)]
pub fn has_full_registers<S: Simd>() -> bool {
    S::u16s::LEN == LANES
}

/// A vector of the words of one precision.
pub trait Words<S: Simd>: SimdInt<S> {
    fn element(word: u32) -> Self::Element;

    /// The high word of each product.
    fn mul_high(self, simd: S, other: Self) -> Self;

    #[inline(always)]
    fn all(simd: S, word: u32) -> Self {
        Self::splat(simd, Self::element(word))
    }
}

impl<S: Simd> Words<S> for u16x32<S> {
    #[inline(always)]
    fn element(word: u32) -> u16 {
        word as u16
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
    fn element(word: u32) -> u32 {
        word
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

/// The bin of each similarity.
#[inline(always)]
pub fn bins_of<S: Simd>(simd: S, similarities: u16x32<S>, bins: &Bins) -> u16x32<S> {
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

/// The radius of each bin, laid out for byte shuffles: in pages of what one shuffle reaches, with the low and the
/// high 16 bits apart.
pub struct RadiusPages<S: Simd> {
    pages: Vec<[[u8x64<S>; 2]; 2]>,
}

impl<S: Simd> RadiusPages<S> {
    const PAGE: usize = if S::u16s::LEN == LANES { 64 } else { 8 };

    #[inline(always)]
    pub fn new(simd: S, radii: &[u32]) -> Self {
        let mut pages = Vec::new();
        for page in radii.chunks(Self::PAGE) {
            let mut planes = [[[0u16; LANES]; 2]; 2];
            for entry in 0..2 * LANES {
                let radius = page.get(entry % Self::PAGE).copied().unwrap_or(0);
                planes[0][entry / LANES][entry % LANES] = radius as u16;
                planes[1][entry / LANES][entry % LANES] = (radius >> 16) as u16;
            }
            pages.push(planes.map(|plane| plane.map(|half| u16x32::load_array(simd, half).to_bytes())));
        }
        RadiusPages { pages }
    }

    /// Whether knowing which bins a chunk has would save any shuffles.
    #[inline(always)]
    pub fn worth_narrowing(&self) -> bool {
        self.pages.len() > 1
    }

    /// The radii of some similarities, whose bins lie in `present` if that is given.
    #[inline(always)]
    pub fn look_up(
        &self,
        simd: S,
        similarities: &[u16x32<S>; LANES],
        bins: &Bins,
        present: Option<std::ops::RangeInclusive<usize>>,
        out: &mut [Halves<S>; LANES],
    ) {
        let (first, last) = present.map_or((0, 0), |bins| (bins.start() / Self::PAGE, bins.end() / Self::PAGE));
        let (page, further) = (self.pages[first], &self.pages[first + 1..=last]);
        for (out, &similarities) in out.iter_mut().zip(similarities) {
            let bins = bins_of(simd, similarities, bins);
            let bytes = ((bins & (Self::PAGE as u16 - 1)) * 0x0202 + 0x0100).to_bytes();
            let (mut low, mut high) = (Self::shuffle(&page[0], bytes), Self::shuffle(&page[1], bytes));
            for (index, page) in further.iter().enumerate() {
                let reached = bins.cast_signed().simd_gt(((first + 1 + index) * Self::PAGE) as i16 - 1);
                low = reached.select(Self::shuffle(&page[0], bytes), low);
                high = reached.select(Self::shuffle(&page[1], bytes), high);
            }
            let (first, second) = low.interleave(high);
            *out = [first.bitcast(), second.bitcast()];
        }
    }

    #[inline(always)]
    fn shuffle(plane: &[u8x64<S>; 2], bytes: u8x64<S>) -> u16x32<S> {
        if has_full_registers::<S>() {
            plane[0].concat_swizzle_dyn(plane[1], bytes).bitcast()
        } else {
            plane[0].swizzle_dyn_within_blocks(bytes).bitcast()
        }
    }
}
