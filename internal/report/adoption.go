package report

// AdoptedStore is the kind of adopt's targets: a BackupStore on one cluster.
const AdoptedStore Kind = "backupstore"

// About a bucket that a BackupStore would manage.
const (
	SettingWouldChange Code = "setting-would-change"
	DataWouldExpire    Code = "data-would-expire"
	ForeignKey         Code = "foreign-key"
)
