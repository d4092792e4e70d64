//! Similarity matrices as CSV or NumPy files, streamed both ways.

use std::fs::File;
use std::io::{self, BufReader, Write};
use std::path::Path;

use npyz::WriterBuilder;

use super::SimilarityMatrix;
use super::matrix::as_real;
use crate::measure::ONE;
use crate::output::OutputFile;
use crate::{Error, Progress, Result};

fn is_npy(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("npy"))
}

/// Writes float64 to a path that ends in .npy, and otherwise CSV with no header. Both are exact.
pub fn write(matrix: &mut SimilarityMatrix, out: &mut OutputFile, progress: &Progress) -> Result<()> {
    let (size, path) = (matrix.size(), out.path().to_owned());
    progress.expect((size as u64).pow(2));
    if is_npy(&path) {
        let header = npyz::WriteOptions::new_header_only().dtype(<f64 as npyz::AutoSerialize>::default_dtype());
        header.shape(&[size as u64; 2]).writer(&mut *out).write_header_only().map_err(Error::io(&path))?;
        let mut cells = Vec::new();
        return matrix.for_each_strip(0..size, progress, |strip| {
            cells.clear();
            cells.extend(strip.iter().map(|&similarity| f64::from(as_real(similarity))));
            out.write_all(bytemuck::cast_slice(&cells)).map_err(Error::io(&path))
        });
    }
    let texts: Vec<_> = (0..=ONE as u16).map(|similarity| format!("{},", f64::from(as_real(similarity)))).collect();
    let mut lines = Vec::new();
    matrix.for_each_strip(0..size, progress, |strip| {
        lines.clear();
        for row in strip.chunks(size) {
            row.iter().for_each(|&similarity| lines.extend(texts[usize::from(similarity)].as_bytes()));
            lines.pop();
            lines.push(b'\n');
        }
        out.write_all(&lines).map_err(Error::io(&path))
    })
}

/// The cells of a matrix for so many cases, row by row.
pub fn read(path: &Path, cases: usize) -> Result<Box<dyn Iterator<Item = Result<f64>>>> {
    if !is_npy(path) {
        return Ok(Box::new(crate::cases::read_matrix(path, cases)?));
    }
    let refuse = |problem: String| Error::Input(problem.into()).at(path);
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
