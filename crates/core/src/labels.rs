use crate::{Result, Rows, ensure};

/// The rows of each class, for labels that are the whole numbers below `classes`.
pub fn class_members(x: Rows, labels: &[f64], classes: usize) -> Result<Vec<Vec<usize>>> {
    x.require_one_per_row("labels", labels.len())?;
    ensure!(classes >= 2, "at least 2 classes are needed, and there are {classes}");
    let mut members = vec![Vec::new(); classes];
    for (row, &label) in labels.iter().enumerate() {
        if let Some(rows) = members.get_mut(label as usize).filter(|_| label as usize as f64 == label) {
            rows.push(row);
        }
    }
    let complete =
        members.iter().map(Vec::len).sum::<usize>() == labels.len() && members.iter().all(|rows| !rows.is_empty());
    ensure!(complete, "labels must be the whole numbers from 0 to {}, each used", classes - 1);
    Ok(members)
}

/// The target as a matrix to regress on: a column of 0 and 1 for each class, or the numbers when `classes` is 0.
#[inline(always)]
pub fn responses(x: Rows, y: &[f64], classes: usize) -> Result<Vec<f64>> {
    ensure!(x.rows() >= 2, "at least 2 rows are needed, and there are {}", x.rows());
    x.require_finite()?;
    if classes == 0 {
        x.require_one_per_row("targets", y.len())?;
        ensure!(y.iter().all(|value| value.is_finite()), "every target must be a finite number");
        return Ok(y.to_vec());
    }
    class_members(x, y, classes)?;
    Ok(y.iter().flat_map(|&label| (0..classes).map(move |class| f64::from(label == class as f64))).collect())
}
