//! Reads the lines that ran from an LCOV report.

use recoat_model::Coverage;

use super::ProjectFiles;

pub(super) fn read(text: &str, files: &ProjectFiles, coverage: &mut Coverage) {
    let mut path = None;
    for record in text.lines().map(str::trim) {
        if let Some(source) = record.strip_prefix("SF:") {
            path = files.relative(source);
        } else if let (Some(path), Some(data)) = (&path, record.strip_prefix("DA:")) {
            let mut fields = data.split(',');
            let line = fields.next().and_then(|line| line.parse::<u32>().ok());
            let ran =
                fields.next().and_then(|count| count.parse::<f64>().ok()).is_some_and(|count| count > 0.0);
            coverage.entry(path.clone()).or_default().extend(line.filter(|_| ran));
        }
    }
}
