//! Similarity matrices as CSV or NumPy files, streamed both ways.

use std::fs::File;
use std::io::{self, BufReader, Write};
use std::path::Path;

use casebound::measure::ONE;
use casebound::score::SimilarityMatrix;
use casebound::{Error, Progress, Result};
use npyz::WriterBuilder;

/// The cells that are computed at a time.
const STRIP_CELLS: usize = 1 << 21;

fn is_npy(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("npy"))
}

/// Writes float64 to a path that ends in .npy, and otherwise CSV with no header. Both are exact.
pub fn write(matrix: &mut SimilarityMatrix, path: &Path, out: &mut impl Write, progress: &Progress) -> io::Result<()> {
    let size = matrix.size();
    let mut texts = Vec::new();
    if is_npy(path) {
        let dtype = <f64 as npyz::AutoSerialize>::default_dtype();
        npyz::WriteOptions::new_header_only()
            .dtype(dtype)
            .shape(&[size as u64; 2])
            .writer(&mut *out)
            .write_header_only()?;
    } else {
        texts.extend((0..=ONE).map(|similarity| format!("{},", f64::from(similarity) / f64::from(ONE))));
    }
    let rows_at_once = (STRIP_CELLS / size).max(32 * rayon::current_num_threads()).min(size);
    let (mut strip, mut line) = (vec![0.0f64; rows_at_once * size], Vec::new());
    progress.expect(size as u64);
    for first in (0..size).step_by(rows_at_once) {
        let rows = first..size.min(first + rows_at_once);
        let strip = &mut strip[..rows.len() * size];
        matrix.fill(rows.clone(), strip).map_err(io::Error::other)?;
        if is_npy(path) {
            out.write_all(bytemuck::cast_slice(strip))?;
        }
        for row in strip.chunks(size).filter(|_| !is_npy(path)) {
            line.clear();
            row.iter().for_each(|similarity| line.extend(texts[(similarity * f64::from(ONE)) as usize].as_bytes()));
            line.pop();
            line.push(b'\n');
            out.write_all(&line)?;
        }
        progress.advance(rows.len() as u64).map_err(io::Error::other)?;
    }
    Ok(())
}

/// The cells of a matrix for so many cases, row by row.
pub fn read(path: &Path, cases: usize) -> Result<Box<dyn Iterator<Item = Result<f64>>>> {
    if !is_npy(path) {
        return Ok(Box::new(casebound::cases::read_matrix(path, cases)?));
    }
    let refuse = |problem: String| Error::Input(problem).at(path.display());
    let file =
        npyz::NpyFile::new(BufReader::new(File::open(path).map_err(Error::io(path))?)).map_err(Error::io(path))?;
    if file.shape() != [cases as u64; 2] {
        return Err(refuse(format!(
            "its shape is {:?}; it needs a row and a column for each of the {cases} cases",
            file.shape()
        )));
    }
    if file.order() != npyz::Order::C {
        return Err(refuse("it is stored column by column; save numpy.ascontiguousarray(matrix)".into()));
    }
    let cells: Box<dyn Iterator<Item = io::Result<f64>>> = match file.try_data::<f64>() {
        Ok(cells) => Box::new(cells),
        Err(file) => {
            let cells =
                file.data::<f32>().map_err(|_| refuse("its type must be float64 or float32; convert it".into()))?;
            Box::new(cells.map(|cell| cell.map(f64::from)))
        }
    };
    let path = path.to_owned();
    Ok(Box::new(cells.map(move |cell| cell.map_err(Error::io(&path)))))
}
