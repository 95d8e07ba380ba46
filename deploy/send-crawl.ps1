# Sends the newest export below a folder to linktally: send-crawl.ps1 FOLDER PATTERN CURL_CONFIG
# The curl configuration names the API or a mail server. See guides/scheduled-crawls.md.
param(
    [Parameter(Mandatory)][string]$Folder,
    [Parameter(Mandatory)][string]$Pattern,
    [Parameter(Mandatory)][string]$Config
)
$ErrorActionPreference = 'Stop'

$newest = Get-ChildItem -LiteralPath $Folder -Filter $Pattern -File -Recurse |
    Sort-Object LastWriteTime | Select-Object -Last 1
if (-not $newest) { throw "There is no $Pattern below $Folder." }

# In Windows PowerShell, the bare name curl stands for another command.
$curl = Get-Command curl -CommandType Application | Select-Object -First 1
$encoder = if (Select-String -LiteralPath $Config -Pattern '^url *= *"smtp' -Quiet) { ';encoder=base64' } else { '' }

$scratch = New-Item -ItemType Directory -Path (Join-Path ([IO.Path]::GetTempPath()) (New-Guid))
try {
    # The copy is named after the day on which the export was saved, so an old export is never taken for a new crawl.
    $day = $newest.LastWriteTime.ToString('yyyy-MM-dd', [cultureinfo]::InvariantCulture)
    $copy = Join-Path $scratch.FullName "crawl-$day$($newest.Extension)"
    Copy-Item -LiteralPath $newest.FullName -Destination $copy
    $answer = & $curl --silent --show-error --fail-with-body --config $Config --form "file=@$copy$encoder"
    if ($LASTEXITCODE -ne 0 -or "$answer".Contains('"status":"failed"')) { throw "The export was not counted. $answer" }
} finally {
    Remove-Item -LiteralPath $scratch.FullName -Recurse
}
