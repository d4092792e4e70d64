//! Parquet, whose columns keep their types. A double is passed on, and any other value as text that is exactly it.

use std::fmt::{Display, Write};

use jiff::SignedDuration;
use parquet::basic::{ConvertedType, LogicalType, TimeUnit, Type};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::{ByteArray, DataType};
use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use parquet::schema::types::ColumnDescPtr;
use serde_json::Value;

use super::guard::guarded;
use crate::cases::dates::{self, EPOCH};
use crate::error::{Error, Result};
use crate::message::message;
use crate::output::{quoted, terminal_text};
use crate::read::Dialect;
use crate::read::cells::{Declared, Head, Record, Records};
use crate::read::findings::Findings;
use crate::read::source::check_size;

/// The values of a column that are decoded at a time.
const BATCH_ROWS: usize = 256;

/// Writes a column's next cell as text, or else returns it as a double. The other form stays empty, or NaN.
type NextCell = Box<dyn FnMut(&mut String) -> Result<f64, ParquetError> + Send>;

struct Parquet {
    file: SerializedFileReader<bytes::Bytes>,
    columns: Vec<usize>,
    skip: Vec<usize>,
    next_group: usize,
    /// The open group of rows.
    cells: Vec<NextCell>,
    rows_left: i64,
    line: usize,
    text: String,
}

pub fn open(bytes: Vec<u8>, dialect: &Dialect, findings: &mut Findings) -> Result<(Head, Box<dyn Records>)> {
    let file = SerializedFileReader::new(bytes::Bytes::from(bytes)).map_err(unreadable)?;
    let chunks = file.metadata().row_groups().iter().flat_map(|group| group.columns());
    check_size(chunks.map(|chunk| chunk.uncompressed_size() as usize).fold(0, usize::saturating_add))?;

    let metadata = file.metadata().file_metadata();
    let pandas = metadata.key_value_metadata().into_iter().flatten().find(|entry| entry.key == "pandas");
    let pandas: Value = pandas.and_then(|entry| serde_json::from_str(entry.value.as_ref()?).ok()).unwrap_or_default();
    let listed = |key: &str| pandas[key].as_array().into_iter().flatten();
    let (mut index, mut others) = (Vec::new(), Vec::new());
    for (place, column) in metadata.schema_descr().columns().iter().enumerate() {
        let name = column.path().string();
        let is_category = listed("columns").any(|own| own["name"] == name && own["pandas_type"] == "categorical");
        let declared = match column.physical_type() {
            Type::DOUBLE => Declared::Floats,
            _ if is_category => Declared::Text,
            _ => Meaning::of(column).declared(),
        };
        if column.max_rep_level() > 0 {
            findings.note(message!("left out column {}, which holds lists", quoted(&column.path().parts()[0])));
        } else if listed("index_columns").any(|own| *own == name) {
            // pandas stores its index last, where it would be taken for the target.
            index.push((place, (if name == "__index_level_0__" { String::new() } else { name }, declared)));
        } else {
            others.push((place, (name, declared)));
        }
    }
    let (columns, named): (Vec<_>, Vec<_>) = index.into_iter().chain(others).unzip();
    let skip = dialect.skip.clone();
    let rows =
        Parquet { file, columns, skip, next_group: 0, cells: Vec::new(), rows_left: 0, line: 0, text: String::new() };
    Ok((Head { may_have_totals: false, ..Head::new("Parquet".into(), named) }, Box::new(rows)))
}

fn unreadable(cause: ParquetError) -> Error {
    Error::Input(message!("this cannot be read as Parquet: {}", terminal_text(&cause.to_string()); "is it cut short?"))
}

impl Records for Parquet {
    fn stated_rows(&self) -> usize {
        self.file.metadata().file_metadata().num_rows() as usize
    }

    fn read(&mut self, record: &mut Record) -> Result<bool> {
        guarded(|| self.read_row(record))
    }
}

impl Parquet {
    fn read_row(&mut self, record: &mut Record) -> Result<bool> {
        while self.rows_left <= 0 {
            if self.next_group == self.file.num_row_groups() {
                return Ok(false);
            }
            let group = self.file.get_row_group(self.next_group).map_err(unreadable)?;
            let schema = group.metadata().schema_descr();
            let open = |&column: &usize| Ok(cells(group.get_column_reader(column)?, schema.column(column)));
            self.cells = self.columns.iter().map(open).collect::<Result<_, _>>().map_err(unreadable)?;
            self.rows_left = group.metadata().num_rows();
            self.next_group += 1;
        }
        self.rows_left -= 1;
        self.line += 1;
        record.start(self.line);
        for next_cell in &mut self.cells {
            self.text.clear();
            record.numbers.push(next_cell(&mut self.text).map_err(unreadable)?);
            record.push(&self.text);
        }
        if self.skip.contains(&self.line) {
            record.start(self.line);
            record.is_blank = true;
        }
        Ok(true)
    }
}

/// What the values of a column stand for.
#[derive(Clone, Copy, PartialEq)]
enum Meaning {
    Number,
    Text,
    /// A count of units of so many nanoseconds since 1970.
    Moment(i128),
    /// The same since midnight.
    Clock(i128),
}

impl Meaning {
    fn of(column: &ColumnDescPtr) -> Meaning {
        use ConvertedType::*;
        match (column.logical_type_ref(), column.converted_type(), column.physical_type()) {
            (Some(LogicalType::Timestamp(time)), ..) if time.unit == TimeUnit::NANOS => Meaning::Moment(1),
            (Some(LogicalType::Time(time)), ..) if time.unit == TimeUnit::NANOS => Meaning::Clock(1),
            (_, TIMESTAMP_MICROS, _) | (.., Type::INT96) => Meaning::Moment(1_000),
            (_, TIMESTAMP_MILLIS, _) => Meaning::Moment(1_000_000),
            (_, DATE, _) => Meaning::Moment(86_400_000_000_000),
            (_, TIME_MICROS, _) => Meaning::Clock(1_000),
            (_, TIME_MILLIS, _) => Meaning::Clock(1_000_000),
            (Some(LogicalType::Float16), ..) | (_, DECIMAL, _) => Meaning::Number,
            (.., Type::BOOLEAN | Type::BYTE_ARRAY | Type::FIXED_LEN_BYTE_ARRAY) => Meaning::Text,
            _ => Meaning::Number,
        }
    }

    fn declared(self) -> Declared {
        match self {
            Meaning::Number => Declared::Numeric,
            Meaning::Text => Declared::Text,
            Meaning::Moment(_) => Declared::Date(None, None),
            Meaning::Clock(_) => Declared::Date(Some("%H:%M:%S%.f".into()), None),
        }
    }
}

fn cells(reader: ColumnReader, column: ColumnDescPtr) -> NextCell {
    let (meaning, level) = (Meaning::of(&column), column.max_def_level());
    let is_unsigned = matches!(column.converted_type(), ConvertedType::UINT_32 | ConvertedType::UINT_64);
    let scale = (column.converted_type() == ConvertedType::DECIMAL).then(|| column.type_scale());
    let integer = move |value: i64, unsigned: u64, text: &mut String| {
        let moment = |unit| EPOCH.checked_add(SignedDuration::try_from_nanos_i128(i128::from(value) * unit)?).ok();
        match (meaning, scale) {
            (Meaning::Moment(unit), _) => *text = moment(unit).map_or_else(|| value.to_string(), dates::text),
            (Meaning::Clock(unit), _) => show(moment(unit).unwrap_or(EPOCH).time(), text),
            (_, Some(scale)) => decimal(value.into(), scale, text),
            _ if is_unsigned => show(unsigned, text),
            _ => show(value, text),
        }
    };
    let binary = move |value: &ByteArray, text: &mut String| match (str::from_utf8(value.data()), scale) {
        (_, Some(scale)) if value.len() <= 16 => {
            let sign = if value.data().first().is_some_and(|&first| first >= 128) { -1 } else { 0 };
            decimal(value.data().iter().fold(sign, |sum: i128, &byte| sum << 8 | i128::from(byte)), scale, text);
        }
        // Longer decimals, and floats of 16 bits.
        _ if meaning == Meaning::Number => {
            show(Field::convert_byte_array(&column, value.clone()).unwrap_or(Field::Null), text)
        }
        (Ok(word), _) => text.push_str(word),
        (Err(_), _) => show(value.data().escape_ascii(), text),
    };
    match reader {
        ColumnReader::BoolColumnReader(reader) => as_text(reader, level, |&truth, text| show(truth, text)),
        ColumnReader::Int32ColumnReader(reader) => {
            as_text(reader, level, move |&n, text| integer(n.into(), (n as u32).into(), text))
        }
        ColumnReader::Int64ColumnReader(reader) => as_text(reader, level, move |&n, text| integer(n, n as u64, text)),
        ColumnReader::Int96ColumnReader(reader) => {
            as_text(reader, level, move |n, text| integer(n.to_micros(), 0, text))
        }
        ColumnReader::FloatColumnReader(reader) => as_text(reader, level, |&number, text| float(number, text)),
        ColumnReader::DoubleColumnReader(reader) => next_cell(reader, level, |&number, _| number),
        ColumnReader::ByteArrayColumnReader(reader) => as_text(reader, level, binary),
        ColumnReader::FixedLenByteArrayColumnReader(reader) => {
            as_text(reader, level, move |value, text| binary(value, text))
        }
    }
}

fn as_text<T: DataType>(
    reader: ColumnReaderImpl<T>,
    highest_level: i16,
    write: impl Fn(&T::T, &mut String) + Send + 'static,
) -> NextCell {
    next_cell(reader, highest_level, move |value, text| {
        write(value, text);
        f64::NAN
    })
}

/// A row has a value if its definition level is the column's highest.
fn next_cell<T: DataType>(
    mut reader: ColumnReaderImpl<T>,
    highest_level: i16,
    give: impl Fn(&T::T, &mut String) -> f64 + Send + 'static,
) -> NextCell {
    let (mut levels, mut values) = (Vec::new(), Vec::new());
    let (mut rows, mut row, mut value) = (0, 0, 0);
    Box::new(move |text| {
        if row == rows {
            levels.clear();
            values.clear();
            (rows, row, value) = (reader.read_records(BATCH_ROWS, Some(&mut levels), None, &mut values)?.0, 0, 0);
        }
        row += 1;
        if levels.get(row - 1).is_some_and(|&level| level != highest_level) {
            return Ok(f64::NAN);
        }
        value += 1;
        Ok(give(values.get(value - 1).ok_or_else(|| ParquetError::EOF("a column ends early".into()))?, text))
    })
}

fn show(value: impl Display, text: &mut String) {
    write!(text, "{value}").expect("a string takes any text");
}

fn float(number: f32, text: &mut String) {
    let mut buffer = zmij::Buffer::new();
    let digits = buffer.format(number);
    text.push_str(digits.strip_suffix(".0").unwrap_or(digits));
}

fn decimal(digits: i128, scale: i32, text: &mut String) {
    let scale = scale.clamp(0, 76) as usize;
    show(format_args!("{digits:0width$}", width = scale + 1 + usize::from(digits < 0)), text);
    if scale > 0 {
        text.insert(text.len() - scale, '.');
    }
}
