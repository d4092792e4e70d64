//! Outputs harm no file, spreadsheet or terminal.

use std::fs;
use std::io::Write;
use std::path::Path;

use super::{OutputFile, spreadsheet_text, terminal_text};

fn replace(path: &Path, text: &str) {
    let mut output = OutputFile::create(path, &[]).unwrap();
    output.write_all(text.as_bytes()).unwrap();
    output.commit().unwrap();
}

#[test]
fn a_file_changes_only_on_commit_and_nothing_else_is_left() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.json");
    let entries = || fs::read_dir(&folder).unwrap().count();
    let unused = OutputFile::create(&path, &[]).unwrap();
    assert_eq!(entries(), 0);
    unused.commit().unwrap();
    replace(&path, "old");

    let mut abandoned = OutputFile::create(&path, &[]).unwrap();
    abandoned.write_all(&vec![b'x'; 100_000]).unwrap();
    abandoned.flush().unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap(), "old");
    drop(abandoned);
    assert_eq!((fs::read_to_string(&path).unwrap(), entries()), ("old".into(), 1));
}

#[test]
fn a_bad_path_or_an_input_is_refused_before_the_work() {
    let folder = tempfile::tempdir().unwrap();
    let (input, link) = (folder.path().join("cases.csv"), folder.path().join("link.csv"));
    fs::write(&input, "cases").unwrap();
    fs::hard_link(&input, &link).unwrap();
    for path in
        [folder.path().join("absent/out.csv"), folder.path().join("absent/"), folder.path().into(), input.clone(), link]
    {
        let message = OutputFile::create(&path, &[&input]).err().unwrap().to_string();
        assert!(message.contains(&*path.to_string_lossy()), "{message}");
    }
}

#[cfg(unix)]
#[test]
fn links_permissions_and_devices_are_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = tempfile::tempdir().unwrap();
    let [real, link, plain] = ["real", "link", "plain"].map(|name| folder.path().join(name));
    let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    symlink("real", &link).unwrap();
    replace(&link, "first");
    fs::write(&plain, "").unwrap();
    assert_eq!(mode(&real), mode(&plain));

    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    replace(&link, "second");
    assert!(link.is_symlink());
    assert_eq!((fs::read_to_string(&real).unwrap(), mode(&real)), ("second".into(), 0o640));
    assert!(OutputFile::create(&link, &[&real]).is_err());

    replace(Path::new("/dev/null"), "gone");
    assert!(!Path::new("/dev/null").is_file());
}

#[test]
fn text_stays_text() {
    for formula in ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\tx", "-inf"] {
        assert_eq!(spreadsheet_text(formula), format!("'{formula}"));
    }
    for harmless in ["-1.5", "+3", "-1e-3", "-", "a=b", ""] {
        assert_eq!(spreadsheet_text(harmless), harmless);
    }
    assert_eq!(terminal_text("Köln\x1b[2J\n\u{9b}\u{202e}"), r"Köln\u{1b}[2J\n\u{9b}\u{202e}");
}
