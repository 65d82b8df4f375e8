(** Chapter 17: the two complexities of linear maps. [X i] is input i, which has
    L tokens with d entries. *)
From Lemmaformer Require Export Scores.

(** * Definitions *)

(** The p × d matrices of Frobenius norm at most B. *)
Definition matrix_ball (p d : nat) (B : R) := {W | frobenius p d W <= B}.
(** The values W X_i of the class on the sample. *)
Definition linear_maps p d B (X : nat -> sequence) (W : matrix_ball p d B) :=
  fun i j => times d (proj1_sig W) (X i j).

(** * The best matrix in a ball *)

Lemma frobenius_by_entries n d M :
  frobenius n d M = sqrt (Sum n (fun r => Sum d (fun c => M r c ^ 2))).
Proof.
  unfold frobenius, dot.
  f_equal.
  do 2 (apply Sum_ext; intros).
  ring.
Qed.

Lemma pairing_in_ball p d B (W : matrix_ball p d B) T :
  Sum p (fun a => dot d (proj1_sig W a) (T a)) <= B * frobenius p d T.
Proof.
  destruct W as [W small].
  eapply Rle_trans; [|apply Rmult_le_compat_r, small; apply frobenius_ge_0].
  rewrite !frobenius_rows.
  eapply Rle_trans; [|apply dot_le].
  apply Sum_le.
  intros.
  apply dot_le.
Qed.

(** A multiple of T attains that bound. *)
Lemma pairing_attained p d B T : 0 <= B -> exists W : matrix_ball p d B,
  Sum p (fun a => dot d (proj1_sig W a) (T a)) = B * frobenius p d T.
Proof.
  intros HB.
  pose (c := B / frobenius p d T).
  assert (scale : Rabs c * frobenius p d T <= B /\
    c * (frobenius p d T * frobenius p d T) = B * frobenius p d T).
  { destruct (frobenius_ge_0 p d T) as [positive|<-]; [|lra].
    rewrite Rabs_pos_eq by now apply Rle_mult_inv_pos.
    split; [right|]; unfold c; field; lra. }
  rewrite <- frobenius_scal in scale.
  destruct scale as [small <-].
  exists (exist _ (fun r i => c * T r i) small).
  rewrite frobenius_sqr, <- Sum_scal.
  apply Sum_ext.
  intros a _.
  rewrite dot_comm.
  apply dot_scal_r.
Qed.

Section Linear.
Variables (n L d p : nat) (B : R) (X : nat -> sequence).
Hypothesis HB : 0 <= B.
Let maps := linear_maps p d B X.

(** Σ ξ_i X_i, and the matrix T = Σ Ξ_i X_iᵀ. *)
Let Y xi j c := signed_sum n (fun i => X i j c) xi.
Let T xi a c := Sum n (fun i => Sum L (fun j =>
  sign (xi ((i * L + j) * p + a)%nat) * X i j c)).

Lemma size_by_entries : sqrt (sample_squares d L n X)
  = sqrt (Sum n (fun i => Sum L (fun j => Sum d (fun c => X i j c ^ 2)))).
Proof.
  unfold sample_squares.
  f_equal.
  apply Sum_ext.
  intros i _.
  rewrite frobenius_by_entries.
  apply pow2_sqrt.
  do 2 (apply sum_nonneg; intros).
  apply pow2_ge_0.
Qed.

(** * The first complexity *)

Lemma first_score W xi :
  sqrt (Sum L (fun j => Sum p (fun a =>
    signed_sum n (fun i => maps W i j a) xi ^ 2)))
  = frobenius L p (fun j => times d (proj1_sig W) (Y xi j)).
Proof.
  rewrite frobenius_by_entries.
  f_equal.
  do 2 (apply Sum_ext; intros).
  f_equal.
  unfold times, Y, signed_sum.
  rewrite dot_Sum_r.
  apply Sum_ext.
  intros.
  now rewrite dot_scal_r.
Qed.

Lemma first_score_le (W : matrix_ball p d B) xi :
  frobenius L p (fun j => times d (proj1_sig W) (Y xi j))
  <= B * frobenius L d (Y xi).
Proof.
  apply frobenius_times.
  apply (op_norm_weaken _ _ _ _ _ (op_norm_le_frobenius p d _)), (proj2_sig W).
Qed.

Lemma first_complexity :
  rademacher1 p L n maps <= B * sqrt (sample_squares d L n X) / INR n.
Proof.
  destruct (pairing_attained p d B (X O) HB) as [W0 _].
  apply over_n, Rle_trans with (signs n (fun xi => B * frobenius L d (Y xi))).
  - apply signs_le.
    intros xi.
    apply (sup_le W0).
    intros W.
    rewrite first_score.
    apply first_score_le.
  - rewrite signs_scal, size_by_entries.
    apply Rmult_le_compat_l; [assumption|].
    rewrite (pointwise (signs n) _ _
      (fun xi => frobenius_by_entries L d (Y xi))).
    eapply Rle_trans; [apply (mean_norm_of_signed_sums n L d)|right].
    rewrite (Sum_swap n).
    f_equal.
    apply Sum_ext.
    intros.
    apply Sum_swap.
Qed.

(** * The second complexity *)

Lemma second_supremum xi :
  sup (fun W => Sum n (fun i => Sum L (fun j => Sum p (fun a =>
    sign (xi ((i * L + j) * p + a)%nat) * maps W i j a))))
  = B * frobenius p d (T xi).
Proof.
  rewrite (pointwise sup _
    (fun W : matrix_ball p d B =>
      Sum p (fun a => dot d (proj1_sig W a) (T xi a)))).
  - destruct (pairing_attained p d B (T xi) HB) as [W best].
    pose proof (fun W => pairing_in_ball p d B W (T xi)) as top.
    apply Rle_antisym; [now apply (sup_le W)|].
    rewrite <- best.
    apply (sup_above _ W _ top).
  - intros W.
    erewrite Sum_ext by (intros; apply Sum_swap).
    rewrite Sum_swap.
    apply Sum_ext.
    intros a _.
    unfold T.
    do 2 (rewrite dot_Sum_r; apply Sum_ext; intros).
    now rewrite dot_scal_r.
Qed.

(** The number that sign k multiplies in entry (a, c) of T. *)
Let coefficient a c k :=
  if k mod p =? a then X (k / p / L)%nat ((k / p) mod L) c else 0.

(** Each token appears once in each row. *)
Lemma by_tokens a c (phi : nat -> R -> R) :
  (a < p)%nat -> (forall k, phi k 0 = 0) ->
  Sum (n * L * p) (fun k => phi k (coefficient a c k))
  = Sum n (fun i => Sum L (fun j => phi ((i * L + j) * p + a)%nat (X i j c))).
Proof.
  intros Ha zero.
  rewrite !Sum_rows.
  apply Sum_ext.
  intros i _.
  apply Sum_ext.
  intros j Hj.
  unfold coefficient.
  rewrite (Sum_single _ _ a); [|assumption|].
  - destruct (quotient_and_rest (i * L + j)%nat p a Ha) as [-> ->].
    destruct (quotient_and_rest i L j Hj) as [-> ->].
    now rewrite Nat.eqb_refl.
  - intros k Hk other%Nat.eqb_neq.
    destruct (quotient_and_rest (i * L + j)%nat p k Hk) as [_ ->].
    now rewrite other.
Qed.

Lemma second_complexity :
  rademacher2 p L n maps
  <= sqrt (INR p) * (B * sqrt (sample_squares d L n X) / INR n).
Proof.
  unfold rademacher2, Rdiv.
  rewrite (pointwise _ _ _ second_supremum), signs_scal, <- Rmult_assoc.
  apply over_n.
  rewrite <- Rmult_assoc, (Rmult_comm _ B), Rmult_assoc.
  apply Rmult_le_compat_l; [assumption|].
  eapply Rle_trans; [right|eapply Rle_trans; [|right]].
  2: apply (mean_norm_of_signed_sums (n * L * p) p d coefficient).
  - apply pointwise.
    intros xi.
    rewrite frobenius_by_entries.
    f_equal.
    do 2 (apply Sum_ext; intros).
    unfold signed_sum.
    rewrite (by_tokens _ _ (fun k x => sign (xi k) * x)); auto using Rmult_0_r.
  - rewrite size_by_entries, <- sqrt_mult_alt, <- Sum_const by apply pos_INR.
    f_equal.
    apply Sum_ext.
    intros a Ha.
    erewrite Sum_ext
      by (intros; apply (by_tokens a _ (fun _ x => x ^ 2) Ha); intros; ring).
    rewrite Sum_swap.
    apply Sum_ext.
    intros.
    apply Sum_swap.
Qed.

(** * Orthonormal vectors *)

Hypothesis one_token : L = 1%nat.
Hypothesis orthonormal : forall i k, (i < n)%nat -> (k < n)%nat ->
  dot d (X i O) (X k O) = if i =? k then 1 else 0.

Lemma orthonormal_sum xi : dot d (Y xi O) (Y xi O) = INR n.
Proof.
  unfold Y at 2, signed_sum.
  rewrite dot_Sum_r, <- (Rmult_1_r (INR n)), <- Sum_const.
  apply Sum_ext.
  intros i Hi.
  unfold Y, signed_sum.
  rewrite dot_scal_r, dot_comm, dot_Sum_r, (Sum_single _ _ i); auto.
  - rewrite dot_scal_r, (orthonormal i i), Nat.eqb_refl by assumption.
    destruct (xi i); simpl; ring.
  - intros k Hk other.
    rewrite dot_scal_r, (orthonormal i k) by assumption.
    destruct (Nat.eqb_spec i k); [lia|ring].
Qed.

Lemma orthonormal_size : sqrt (sample_squares d L n X) = sqrt (INR n).
Proof.
  unfold sample_squares.
  rewrite one_token, (Sum_ext _ _ (fun _ => 1)), Sum_const, Rmult_1_r; [easy|].
  intros i Hi.
  unfold frobenius.
  rewrite Sum_first, Sum_0, orthonormal, Nat.eqb_refl, Rplus_0_r, sqrt_1; auto.
  ring.
Qed.

Lemma first_is_attained : (1 <= p)%nat ->
  rademacher1 p L n maps = B * sqrt (sample_squares d L n X) / INR n.
Proof.
  intros Hp.
  apply Rle_antisym; [apply first_complexity|].
  apply over_n.
  rewrite orthonormal_size, <- (signs_const n (B * _)).
  apply signs_le.
  intros xi.
  rewrite (pointwise sup _ _ (fun W => first_score W xi)).
  (* Let the first row of W point along the sum. *)
  pose (row (a : nat) c := if a =? 0 then Y xi O c else 0).
  assert (only_first : forall u : nat -> token,
    Sum p (fun a => dot d (u a) (row a)) = dot d (u O) (Y xi O)).
  { intros u.
    rewrite (Sum_single _ _ O); auto.
    intros [|a] _ other; [easy|].
    apply sum_zero.
    intros.
    apply Rmult_0_r. }
  destruct (pairing_attained p d B row HB) as [W best].
  unfold frobenius in best.
  rewrite !only_first in best.
  change (row O) with (Y xi O) in best.
  rewrite orthonormal_sum in best.
  rewrite <- best.
  eapply Rle_trans; [|apply (sup_above _ W _ (fun W => first_score_le W xi))].
  eapply Rle_trans; [|apply (row_le_frobenius _ _ _ O); lia].
  eapply Rle_trans; [apply Rle_abs|].
  now apply (entry_le p (times d (proj1_sig W) (Y xi O)) O).
Qed.

Lemma second_is_attained :
  rademacher2 p L n maps
  = sqrt (INR p) * (B * sqrt (sample_squares d L n X) / INR n).
Proof.
  unfold rademacher2.
  rewrite (pointwise _ _ (fun _ => B * sqrt (INR p * INR n))).
  - rewrite signs_const, orthonormal_size, sqrt_mult_alt by apply pos_INR.
    lra.
  - intros xi.
    rewrite second_supremum, <- Sum_const.
    unfold frobenius.
    do 2 f_equal.
    apply Sum_ext.
    intros a _.
    rewrite <- (orthonormal_sum (fun i => xi ((i * 1 + 0) * p + a)%nat)).
    f_equal; extensionality c; apply Sum_ext; intros i _.
    all: rewrite one_token; apply Rplus_0_r.
Qed.
End Linear.

(** Twin of lem-linear-complexity. *)
Theorem linear_complexity (n L d p : nat) (B : R) (X : nat -> sequence) :
  (1 <= p)%nat -> 0 <= B ->
  let R1 := rademacher1 p L n (linear_maps p d B X) in
  let R2 := rademacher2 p L n (linear_maps p d B X) in
  let bound := B * sqrt (sample_squares d L n X) / INR n in
  R1 <= bound /\ R2 <= sqrt (INR p) * bound /\
  (* Orthonormal vectors: *)
  (L = 1%nat ->
   (forall i k, (i < n)%nat -> (k < n)%nat ->
      dot d (X i O) (X k O) = if i =? k then 1 else 0) ->
   R1 = bound /\ R2 = sqrt (INR p) * bound).
Proof.
  intros Hp HB.
  split; [now apply first_complexity|].
  split; [now apply second_complexity|].
  split; [now apply first_is_attained|now apply second_is_attained].
Qed.

(** The sample is the two axes of the plane, and W has four rows. *)
(** Example for lem-linear-complexity. *)
Example linear_maps_on_two_axes :
  let X (i j c : nat) := if i =? c then 1 else 0 in
  rademacher2 4 1 2 (linear_maps 4 2 1 X)
  = sqrt (INR 4) * (1 * sqrt (sample_squares 2 1 2 X) / INR 2).
Proof.
  intros X.
  apply (linear_complexity 2 1 2 4 1 X); try lia; [lra|].
  intros [|[|i]] [|[|k]] Hi Hk; try lia; cbn; ring.
Qed.
