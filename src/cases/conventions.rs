//! What a model remembers about its file of cases, so that queries are read alike.

/// A table only carries these, since its queries are opened with nothing else. The reader gives them their meaning.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Conventions {
    /// The user's own words for "missing". One for a single column is `NAME=WORD`.
    pub missing: Vec<String>,
    /// The columns in which a cell that is no number is missing.
    pub numeric: Vec<String>,
    /// Whether the cases had decimal commas, which settles a query such as 1,234.
    pub decimal_comma: bool,
    /// The encoding, if the user named one.
    pub encoding: Option<String>,
    pub layout: FileLayout,
}

/// Where the attributes and the target stood in the file of cases, for queries that have no header.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FileLayout {
    pub width: usize,
    pub attributes: Vec<usize>,
    pub target: usize,
}

impl FileLayout {
    /// The attributes in order, and then the target.
    pub fn usual(attributes: usize) -> FileLayout {
        FileLayout { width: attributes + 1, attributes: (0..attributes).collect(), target: attributes }
    }
}
